// Carries a merged cloud's points into a map: rigidly, or by a pose at each corner of a grid in the
// cloud's plan, between which it interpolates.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cmath>

#include "changedet/core/limits.hpp"
#include "changedet/voxel/voxel.hpp"

namespace changedet {

/// A missing return is written as zero or as NaN.
inline bool is_valid_in_cloud(const Vec3f& point) {
  constexpr float kFarthestM = 2 * limits::kCoordinateM;
  const float squared = squared_norm(point);
  return squared > 0 && squared < square(kFarthestM);
}

/// The square of side `side_m` that a valid point lies over; z is 0.
inline Vec3i cell_under(const Vec3f& point, double side_m) {
  const auto per_m = static_cast<float>(1 / side_m);
  return {floor_to_int(point.x * per_m), floor_to_int(point.y * per_m), 0};
}

class Deformation {
 public:
  static constexpr Vec3i kCorners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}};

  /// `map_from_cloud` holds wherever no cell is set.
  explicit Deformation(const Pose& map_from_cloud, double side_m = 1)
      : rigid_(map_from_cloud), side_m_(side_m) {}

  /// `poses` are at the cell's `kCorners`.
  void set_cell(const Vec3i& cell, const std::array<Pose, 4>& poses) {
    Cell& columns = cells_[cell];
    for (std::size_t i = 0; i < poses.size(); ++i)
      columns[i] = {poses[i] * ((cell + kCorners[i]).cast<double>() * side_m_),
                    poses[i].rotate({0, 0, 1})};
  }

  Vec3d operator*(const Vec3f& point) const {
    const auto found = cells_.empty() ? cells_.end() : cells_.find(cell_under(point, side_m_));
    if (found == cells_.end()) return rigid_ * point.cast<double>();
    const Vec3d share = point.cast<double>() * (1 / side_m_) - found->first.cast<double>();
    const auto at = [&](std::size_t i) {
      return found->second[i].foot + found->second[i].up * point.z;
    };
    const auto mix = [](const Vec3d& a, const Vec3d& b, double t) { return a + (b - a) * t; };
    return mix(mix(at(0), at(1), share.x), mix(at(2), at(3), share.x), share.y);
  }

 private:
  /// Where the line along z through a corner lies in the map.
  struct Column {
    Vec3d foot, up;
  };
  using Cell = std::array<Column, 4>;

  Pose rigid_;
  double side_m_;
  tsl::robin_map<Vec3i, Cell, KeyHash> cells_;
};

}  // namespace changedet
