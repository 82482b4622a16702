// The few points of a scan that alignment works with.
#pragma once

#include <vector>

#include "lidar/sweep.hpp"

namespace changedet::lidar {

/// Evenly spread, in the sensor's frame, and the same whatever the order of the scan's points.
struct Landmarks {
  std::vector<Vec3f> points;  ///< In random order, so that any prefix is a fair sample.
  std::vector<bool> raised;   ///< Well above the ground, so that it tells one place from another.
};

Landmarks pick_landmarks(const Sweep& sweep, const Posef& world_from_sensor);

}  // namespace changedet::lidar
