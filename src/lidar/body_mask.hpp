// The robot's own body, learnt as what stays put in the sensor's frame while the robot moves.
#pragma once

#include <optional>
#include <vector>

#include "lidar/format.hpp"
#include "lidar/sweep.hpp"

namespace changedet::lidar {

class BodyMask {
 public:
  /// Starts from what the mapping drive learnt, so the body is known before the robot has moved.
  BodyMask(const BlobStore& store, std::uint32_t lidar);
  void save(BlobStore& store) const;

  void learn(const Sweep& sweep, const Vec3d& sensor_position);
  bool contains(const Vec3f& point_in_sensor_frame) const;

 private:
  BlobKey key_;
  std::vector<std::uint8_t> hits_;  // For each cell, a bit for each of the last eight steps.
  std::optional<Vec3d> last_step_;
};

}  // namespace changedet::lidar
