// What a map says about itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "changedet/core/polygon.hpp"
#include "changedet/core/results.hpp"

namespace changedet {

struct AcceptedChange {
  std::int64_t edit_id = 0;
  std::string time;  ///< ISO 8601, UTC.
  Change change;
  bool either = false;  ///< The state before it is normal too.
};

struct IgnoredRegion {
  std::int64_t edit_id = 0;
  std::string time;
  std::string name;
  Box box;
  std::vector<Polygon> polygons{};  ///< If there are any, `box` only bounds them.
  std::optional<std::int64_t>
      place{};  ///< If set, `box` is in pixels of that camera place's picture.
};

struct LidarInfo {
  double voxel_size_m = 0;  ///< 0 if the map has no lidar part.
  std::uint64_t tiles = 0;
  std::uint64_t views = 0;
  Box bounds;  ///< The ground plan of its tiles: z is 0.
};

struct CameraInfo {
  std::string model;  ///< Empty if the map has no camera part.
  std::uint64_t places = 0;
  std::uint64_t visits = 0;
};

struct MapInfo {
  std::string id;  ///< Ties results and patches to this map.
  int format = 0;
  std::uint64_t bytes = 0;
  LidarInfo lidar;
  CameraInfo camera;
  std::vector<AcceptedChange> accepted;
  std::vector<IgnoredRegion> ignored;
};

}  // namespace changedet
