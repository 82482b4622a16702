// The ground of one tile, judged from that tile alone.
#pragma once

#include "changedet/voxel/ground.hpp"
#include "lidar/format.hpp"

namespace changedet::lidar {

/// `lattice` is anchored at the tile's centre.
inline GroundGrid ground_of_tile(const VoxelGrid<Voxel>& voxels, const Lattice& lattice) {
  const float half_m = lattice.voxel_size_m() * kTileSide / 2;
  GroundGrid ground;
  ground.reset({-half_m, -half_m, 0}, 2 * lattice.voxel_size_m(), kTileSide / 2);
  for (std::size_t i = 0; i < voxels.size(); ++i)
    ground.add(lattice.position(voxels.key(i), voxels[i]));
  ground.estimate();
  return ground;
}

}  // namespace changedet::lidar
