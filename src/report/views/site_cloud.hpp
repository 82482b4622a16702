// An even sample of the mapped site, for the report's 3D view.
#pragma once

#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/geometry.hpp"
#include "changedet/voxel/voxel_mask.hpp"

namespace changedet::report {

/// Keeps one point a cube. The cubes grow as needed, so that a large site costs no more.
class SiteCloud {
 public:
  /// The map has one point a voxel, so smaller cubes than its voxels would not thin it.
  void add(const Vec3d& point, double voxel_size_m);

  double spacing_m() const { return cube_m_; }
  Box bounds() const;

  /// Three `uint16` a point: x, y and z from `bounds().min` at 0 to `bounds().max` at 65,535.
  Bytes packed() const;

 private:
  bool is_first_in_cube(const Vec3d& point);

  double cube_m_ = 0.1;
  VoxelMask cubes_;
  std::vector<Vec3d> points_;
};

}  // namespace changedet::report
