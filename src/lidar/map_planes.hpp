// Finds the mapped surface nearest to a point, for alignment.
#pragma once

#include <memory>
#include <optional>

#include "changedet/voxel/alignment.hpp"
#include "lidar/local_map.hpp"

namespace changedet::lidar {

/// Searches the grid, so `gate_m` should span no more than a few voxels.
std::optional<Plane> nearest_plane(const LocalMap& map, const Vec3f& point, float gate_m);

/// A thinned map in a k-d tree, for gates of metres.
class CoarsePlanes {
 public:
  CoarsePlanes(const LocalMap& map, Workers& workers);
  ~CoarsePlanes();

  std::optional<Plane> nearest(const Vec3f& point, float gate_m) const;

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace changedet::lidar
