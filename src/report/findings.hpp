// What the files of a result are made from.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "changedet/core/results.hpp"

namespace changedet::report {

/// What a report needs of a `Map`.
struct MapSource {
  std::filesystem::path path;
  std::string id;
  std::function<std::vector<Vec3d>(const Box&)> points;
  std::function<Image(std::int64_t place)> picture;
};

struct FrameRecord {
  std::string name;
  FrameStatus status = FrameStatus::lost;
  double milliseconds = 0;
  std::optional<Vec3d> position;  ///< In the map's frame.
  std::int64_t place = -1;        ///< The rest is for photos.
  int width = 0, height = 0;
};

struct Findings {
  MapSource map;
  std::vector<FrameRecord> scans, photos;
  std::vector<Change> changes;  ///< The most confident first.

  const std::vector<FrameRecord>& frames(Sensor sensor) const {
    return sensor == Sensor::lidar ? scans : photos;
  }
  const FrameRecord& frame_of(const Change& change) const {
    return frames(change.sensor)[change.frame];
  }
};

}  // namespace changedet::report
