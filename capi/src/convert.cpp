#include "convert.hpp"

#include <cmath>

#include "changedet/core/change_footprint.hpp"
#include "struct_size.hpp"

namespace changedet::capi {
namespace {

ImageView image_from(const changedet_image& image) {
  return {image.data, image.width, image.height, image.stride,
          enum_from(image.format, PixelFormat::bgra16, "the pixel format")};
}

int offset_from(std::int32_t offset, const char* name) {
  if (offset < 0) refuse(std::string(name) + " is negative");
  return offset;
}

/// Leaves the field absent for CHANGEDET_SCALAR_NONE.
void set_field(std::int32_t c_type, std::int32_t c_offset, const std::string& name,
               ScalarType& type, int& offset) {
  const auto given = enum_from(c_type, CHANGEDET_SCALAR_FLOAT64, (name + "_type").c_str());
  if (given == CHANGEDET_SCALAR_NONE) return;
  offset = offset_from(c_offset, (name + "_offset").c_str());
  type = static_cast<ScalarType>(given - CHANGEDET_SCALAR_FLOAT32);
}

double or_nan(const std::optional<double>& time_s) {
  return time_s.value_or(std::numeric_limits<double>::quiet_NaN());
}

changedet_footprint footprint_of(const Change& change, Coordinates& store) {
  std::vector<double>& xy = store.emplace_back();
  for (const auto& [x, y] : footprint_or_box(change)) xy.insert(xy.end(), {x, y});
  return {array_of(xy), xy.size() / 2};
}

changedet_track track_along(const std::vector<Vec3d>& path, const Change& change,
                            Coordinates& store) {
  std::vector<double>& xyz = store.emplace_back();
  for (const auto& [x, y, z] : path) xyz.insert(xyz.end(), {x, y, z});
  return {to_c(change, store),
          {change.first_seen.frame, or_nan(change.first_seen.time_s)},
          {change.last_seen.frame, or_nan(change.last_seen.time_s)},
          array_of(xyz),
          path.size()};
}

}  // namespace

Pose pose_from(const double* matrix, const char* name) {
  const double* last_row = required(matrix, name) + 12;
  const double error = std::abs(last_row[0]) + std::abs(last_row[1]) + std::abs(last_row[2]) +
                       std::abs(last_row[3] - 1);
  if (std::isnan(error) || error > 1e-6) {
    refuse(std::string(name) + " must end in the row 0 0 0 1; is it in column order?");
  }
  return Pose::from_rows(matrix);
}

PointView from_c(const changedet_points& points) {
  PointView view{points.data,     points.count,    points.stride,
                 points.x_offset, points.y_offset, points.z_offset};
  set_field(points.intensity_type, points.intensity_offset, "intensity", view.intensity_type,
            view.intensity_offset);
  if (points.has_colour != 0)
    view.colour_offset = offset_from(points.colour_offset, "colour_offset");
  return view;
}

std::optional<double> time_from(const changedet_timing* timing) {
  if (timing == nullptr || timing->has_time == 0) return std::nullopt;
  return timing->time_s;
}

Scan scan_from(const changedet_scan* given, std::vector<CalibratedImage>& images) {
  const changedet_scan scan = read_struct(given, "scan");
  for (const auto& image : read_structs(scan.images, scan.image_count, "images")) {
    images.push_back({image_from(image.image),
                      {image.fx, image.fy, image.cx, image.cy},
                      pose_from(image.camera_from_sensor, "camera_from_sensor")});
  }
  PointView points = from_c(scan.points);
  set_field(scan.timing.point_time_type, scan.timing.point_time_offset, "point_time",
            points.time_type, points.time_offset);
  return {points,
          pose_from(scan.world_from_sensor, "world_from_sensor"),
          images,
          scan.lidar,
          time_from(&scan.timing),
          scan.merged != 0};
}

Photo photo_from(const changedet_photo* given) {
  const changedet_photo photo = read_struct(given, "photo");
  Photo converted{image_from(photo.image), std::nullopt, time_from(&photo.timing)};
  if (photo.world_from_camera != nullptr) {
    converted.world_from_camera = pose_from(photo.world_from_camera, "world_from_camera");
  }
  return converted;
}

Box from_c(const changedet_box& box) {
  return {{box.min[0], box.min[1], box.min[2]}, {box.max[0], box.max[1], box.max[2]}};
}

changedet_box to_c(const Box& box) {
  return {{box.min.x, box.min.y, box.min.z}, {box.max.x, box.max.y, box.max.z}};
}

changedet_image to_c(const Image& image) {
  const ImageView view = image.view();
  return {array_of(image.bytes), view.width, view.height, view.stride,
          static_cast<int>(view.format)};
}

changedet_patch to_c(const Patch& patch) {
  return {array_of(patch.bytes), patch.bytes.size(), 0, 0};
}

changedet_change to_c(const Change& change, Coordinates& store) {
  return {change.id,
          static_cast<int>(change.kind),
          static_cast<int>(change.sensor),
          to_c(change.box),
          change.confidence,
          change.frame,
          static_cast<std::int32_t>(change.routine),
          footprint_of(change, store)};
}

changedet_track track_of(const Change& change, Coordinates& store) {
  return track_along({}, change, store);
}

changedet_track to_c(const Passer& passer, Coordinates& store) {
  return track_along(passer.path, passer.change, store);
}

changedet_event to_c(const Event& event, Coordinates& store) {
  const int reason =
      event.reason ? CHANGEDET_LEFT + static_cast<int>(*event.reason) : CHANGEDET_NOT_ENDED;
  return {static_cast<int>(event.kind), reason, track_of(event.change, store)};
}

changedet_marked to_c(const MarkedChange& marked, Coordinates& store) {
  return {track_of(marked.change, store), static_cast<int>(marked.mark), marked.earlier_id,
          or_nan(marked.since_s)};
}

changedet_blocked_sector to_c(const BlockedSector& sector) {
  return {sector.lidar, sector.from_deg, sector.to_deg};
}

std::array<double, 16> to_c(const Pose& pose) {
  std::array<double, 16> matrix{};
  const auto rows = pose.rows();
  std::copy(rows.begin(), rows.end(), matrix.begin());
  matrix.back() = 1;
  return matrix;
}

}  // namespace changedet::capi

changedet_points changedet_points_xyz(const void* data, size_t count, size_t stride) {
  return {data, count, stride, 0, 4, 8, CHANGEDET_SCALAR_NONE, 0, 0, 0};
}
