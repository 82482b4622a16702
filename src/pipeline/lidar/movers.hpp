// Drops from a tile what moved while it was mapped, the vehicle's own body included.
#pragma once

#include <vector>

#include "pipeline/lidar/views.hpp"

namespace changedet::lidar {

/// `lattice` is anchored at the tile's centre, and `views` are placed in it.
VoxelGrid<Voxel> without_movers(const VoxelGrid<Voxel>& voxels, const Lattice& lattice,
                                const std::vector<PlacedView>& views);

}  // namespace changedet::lidar
