// Findings that no detector made, so that every number in them is known.
#pragma once

#include <optional>

#include "report/result_writer.hpp"

namespace changedet::test {

/// Its surface is a column of five points in the middle of whatever region is asked for.
inline report::MapAccess made_up_map(const std::filesystem::path& path = "/maps/site.cdmap") {
  const auto points = [](const Box& region) {
    std::vector<Vec3d> column;
    for (int i = -2; i <= 2; ++i) column.push_back(region.centre() + Vec3d{0, 0, 0.2 * i});
    return column;
  };
  return {path, "map-id", points, [](std::int64_t) {
            return Image{8, 6, PixelFormat::grey8, Bytes(48, 90)};
          }};
}

/// Three points: unchanged, appeared as change 1 at (x + 4, y + 2, 0.5), and invalid.
inline void add_scan(report::ResultWriter& writer, const std::string& name, const Vec3d& position,
                     FrameStatus status = FrameStatus::ok) {
  const std::vector<Vec3f> points{{3, 0, 0}, {4, 2, 0.5F}, {NAN, 0, 0}};
  const Pose pose = Pose::from_translation(position);
  const ScanResult result{
      status, pose, {{PointState::unchanged, 0}, {PointState::appeared, 1}, {}}, {}, {}};
  writer.add(name, Scan{PointView::of(points), pose}, result, 1.5);
}

inline Image plain_image(std::uint8_t level) {
  return {320, 240, PixelFormat::rgb8, Bytes(320 * 240 * 3, level)};
}

/// From (x, 0, 0), with a camera that looks along x and has a focal length of 200 pixels. The scan
/// has a square, 1 m wide and facing the camera, about each of `faces`.
inline void add_calibrated_scan(report::ResultWriter& writer, double x, const Image& image,
                                const std::vector<Vec3d>& faces, const std::vector<Change>& shown) {
  std::vector<Vec3f> points;
  for (const Vec3d& face : faces) {
    for (int row = -10; row <= 10; ++row) {
      for (int column = -10; column <= 10; ++column)
        points.push_back((face + Vec3d{-x, 0.05 * column, 0.05 * row}).cast<float>());
    }
  }
  const std::vector<CalibratedImage> cameras{
      {image.view(), {200, 200, 159.5, 119.5}, {{{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}}, {}}}};
  const Pose pose = Pose::from_translation({x, 0, 0});
  writer.add("at" + std::to_string(x), Scan{PointView::of(points), pose, cameras},
             {FrameStatus::ok, pose, std::vector<PointLabel>(points.size()), shown, {}}, 1);
}

inline Change change_at(std::uint64_t id, const Vec3d& centre,
                        ChangeKind kind = ChangeKind::appeared, float confidence = 0.75F) {
  return {id, kind, Sensor::lidar, Box{centre, centre}.grown(0.5), confidence, 0};
}

/// From `start`, 40 m along x and 30 m along y. It is 0.5 m thick and 2 m high.
inline Change fence_from(std::uint64_t id, const Vec3d& start,
                         ChangeKind kind = ChangeKind::appeared) {
  Change fence = change_at(id, start, kind);
  fence.box = {start - Vec3d{0.3, 0, 0}, start + Vec3d{40, 30.4, 2}};
  const auto [x, y, z] = start;
  fence.footprint = {{x, y}, {x + 40, y + 30}, {x + 39.7, y + 30.4}, {x - 0.3, y + 0.4}};
  return fence;
}

inline report::DriveResult drive_result_of(const std::vector<Change>& changes) {
  report::DriveResult drive_result;
  for (const Change& change : changes) {
    drive_result.marks.push_back({change});
    drive_result.history.open.push_back({Bytes(3, change.id)});
  }
  return drive_result;
}

/// For two scans: one change of each mark, a passer, and a lidar that is half blind.
inline report::DriveResult later_patrol() {
  Change passer = change_at(5, {2, -3, 1});
  passer.first_seen = {0, 1'700'000'000};
  passer.last_seen = {1, 1'700'000'061.5};
  return {{{change_at(1, {1, 5, 4}), Mark::still_there, 1, 12},
           {change_at(2, {8, 0, 0}), Mark::resolved, 2},
           {change_at(3, {-4, 0, 0}), Mark::not_seen, 3},
           {change_at(6, {4, 2, 0.5}, ChangeKind::appeared, 0.5F)}},
          {{Patch{Bytes(3, 1)}, Patch{Bytes(3, 3)}, Patch{Bytes(3, 6)}}, 8},
          {{passer, {{1.6, -3, 1}, {2.4, -3, 1}}}},
          {{Sensor::lidar, {0.499, {{0, 10, 170}}}}},
          Pose::from_translation({0, 7, 0})};
}

inline Summary finish(report::ResultWriter& writer, const std::vector<Change>& changes) {
  return writer.finish(drive_result_of(changes));
}

template <class Action>
std::optional<ErrorCode> error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

}  // namespace changedet::test
