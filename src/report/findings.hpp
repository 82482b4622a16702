// What the files of a result are made from.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "changedet/history.hpp"

namespace changedet::report {

/// What a report needs of a `Map`.
struct MapAccess {
  std::filesystem::path path;
  std::string id;
  std::function<std::vector<Vec3d>(const Box&)> points;
  std::function<Image(std::int64_t place)> picture;
  bool has_camera_part = false;
  double voxel_size_m = 0;
};

struct FrameRecord {
  std::string name;
  FrameStatus status = FrameStatus::lost;
  double milliseconds = 0;
  std::optional<Vec3d> position;  ///< In the map's frame.
  std::string reason;
  std::optional<double> time_s;
  std::int64_t place = -1;  ///< This and the size are for photos.
  int width = 0, height = 0;
  std::optional<PoseFit> fit{};  ///< Of a scan that the detector was given.
  double moved_m = 0;
  bool ignored = false;  ///< A photo that is `ok`, but in an ignored region.
};

/// What a `Detector` says at the end of its drive.
struct DriveResult {
  std::vector<MarkedChange> marks;
  History history;  ///< A patch for each of `marks` that is not resolved, in order.
  std::vector<Passer> passers{};
  std::map<Sensor, Coverage> coverage{};
  std::optional<Pose> map_from_drive{};
};

/// Where a lidar change's photo lies in a result folder.
inline std::string photo_name(std::uint64_t change_id) {
  return "photos/" + std::to_string(change_id) + ".jpg";
}

struct Findings {
  MapAccess map;
  std::vector<FrameRecord> scans{}, photos{};
  std::vector<Change> changes{};                  ///< Those that stand, as `sort_changes` has it.
  std::map<std::uint64_t, MarkedChange> marks{};  ///< By id, with the last patrol's changes too.
  std::vector<Passer> passers{};
  std::map<Sensor, Coverage> coverage{};  ///< Of each sensor that the detector was given.
  std::optional<Pose> map_from_drive{};
  std::uint64_t last_id = 0;
  std::vector<Vec3d> visited{};  ///< Where scans were taken, and a sample of any merged cloud.
  Vec3d sensor_up{};             ///< The sum of the aligned scans' z axes.

  std::set<std::uint64_t> photographed{};      ///< The lidar changes and passers that have a photo.
  std::map<std::uint64_t, Vec3d> positions{};  ///< Of camera changes, in the map's frame.
  /// By lidar change, the camera's of the same thing. They are not in `changes` or `marks`.
  std::map<std::uint64_t, std::vector<MarkedChange>> also_by_camera{};

  /// What is new, then what is still there, then what is routine; each by confidence.
  void sort_changes() {
    const auto rank = [&](const Change& change) {
      return std::tuple(change.routine, marks.at(change.id).mark, -change.confidence);
    };
    std::stable_sort(changes.begin(), changes.end(),
                     [&](const Change& a, const Change& b) { return rank(a) < rank(b); });
  }

  bool follows_earlier() const {
    return std::any_of(marks.begin(), marks.end(),
                       [](const auto& entry) { return entry.second.mark != Mark::is_new; });
  }

  /// `changes`, and then the earlier patrols' whose place was not compared.
  std::vector<Change> open_changes() const {
    std::vector<Change> open = changes;
    for (const auto& [id, marked] : marks) {
      if (marked.mark == Mark::not_seen) open.push_back(marked.change);
    }
    return open;
  }

  const std::vector<FrameRecord>& frames(Sensor sensor) const {
    return sensor == Sensor::lidar ? scans : photos;
  }
  const FrameRecord& frame_of(const Change& change) const {
    return frames(change.sensor)[change.frame];
  }
};

}  // namespace changedet::report
