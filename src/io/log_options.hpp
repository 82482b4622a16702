// Overrides for what a log's files do not say. What is `automatic` is worked out from the log.
#pragma once

#include <filesystem>

#include "io/clouds/cloud.hpp"

namespace changedet::io {

enum class PoseSource {
  automatic,
  sensor,     ///< The pose file follows the lidar.
  camera,     ///< It follows KITTI's camera 0.
  viewpoint,  ///< Each PCD's header holds its pose.
  inverse,    ///< The pose file leads from the world to the lidar.
};

enum class PointFrame { automatic, sensor, world };
enum class QuaternionOrder { automatic, xyzw, wxyz };
enum class LengthUnit { automatic, m, cm, mm, ft, us_ft };

constexpr double metres_in(LengthUnit unit) {
  constexpr double kMetres[] = {1, 1, 0.01, 0.001, 0.3048, 1200.0 / 3937};
  return kMetres[static_cast<int>(unit)];
}

struct LogOptions {
  PoseSource poses = PoseSource::automatic;
  PointFrame points = PointFrame::automatic;
  BinLayout bin_layout = BinLayout::automatic;
  bool colour = true;                                       ///< Read image_2/.
  QuaternionOrder quaternion = QuaternionOrder::automatic;  ///< In rows that have no header.
  LengthUnit units = LengthUnit::automatic;
  LengthUnit pose_units = LengthUnit::automatic;  ///< The same as `units`, unless given.
  std::filesystem::path pose_file{};              ///< Looked for in the log's folder first.
  bool still = false;      ///< The sensor did not move, so it needs no poses.
  bool unchecked = false;  ///< Take the log as it is, even if it contradicts itself.
  LengthUnit height_units = LengthUnit::automatic;  ///< If it is not `units`.

  double metres_in_pose_unit() const {
    return metres_in(pose_units == LengthUnit::automatic ? units : pose_units);
  }
};

}  // namespace changedet::io
