// The pose between two others.
#pragma once

#include <Eigen/Geometry>

#include "changedet/core/pose.hpp"

namespace changedet::io {

/// Moves along a line, and turns the shorter way. A `share` outside 0 to 1 continues the motion.
inline Pose slerp(const Pose& from, const Pose& to, double share) {
  const auto quaternion_of = [](const Pose& pose) {
    const std::array<double, 12> rows = pose.rows();
    return Eigen::Quaterniond(
        Eigen::Matrix<double, 3, 4, Eigen::RowMajor>::Map(rows.data()).leftCols<3>());
  };
  const Eigen::Quaterniond q = quaternion_of(from).slerp(share, quaternion_of(to));
  return Pose::from_quaternion(q.x(), q.y(), q.z(), q.w(),
                               from.translation + (to.translation - from.translation) * share);
}

}  // namespace changedet::io
