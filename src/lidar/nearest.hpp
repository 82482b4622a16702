// The nearest voxel of a surface to a point.
#pragma once

#include <cmath>

#include "changedet/voxel/voxel.hpp"

namespace changedet::lidar {

struct Nearest {
  float distance_m = 0;  ///< The radius of the search, if it found nothing.
  bool found = false;
  VoxelKey key;
  Vec3f position;
};

inline KeyBox keys_within(const Lattice& lattice, const Vec3f& point, float radius_m) {
  const Vec3f reach{radius_m, radius_m, radius_m};
  return {lattice.key_of(point - reach), lattice.key_of(point + reach)};
}

/// Only the voxels in `box` whose position passes `counts` are considered.
template <class Surface, class Counts>
Nearest nearest_in(const Surface& surface, const Lattice& lattice, const KeyBox& box,
                   const Vec3f& point, float radius_m, Counts counts) {
  Nearest nearest;
  float least = square(radius_m);
  surface.for_each_voxel(box, [&](const VoxelKey& key, const Voxel& voxel) {
    const Vec3f position = lattice.position(key, voxel);
    const float squared = squared_norm(position - point);
    if (squared >= least || !counts(position)) return;
    least = squared;
    nearest = {0, true, key, position};
  });
  nearest.distance_m = std::sqrt(least);
  return nearest;
}

template <class Surface>
Nearest nearest_voxel(const Surface& surface, const Lattice& lattice, const Vec3f& point,
                      float radius_m) {
  return nearest_in(surface, lattice, keys_within(lattice, point, radius_m), point, radius_m,
                    [](const Vec3f&) { return true; });
}

}  // namespace changedet::lidar
