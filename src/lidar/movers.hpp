// Drops from a tile what moved while it was mapped, the vehicle's own body included.
#pragma once

#include <vector>

#include "lidar/views.hpp"

namespace changedet::lidar {

/// Farther than this, nothing is part of the vehicle.
inline constexpr float kVehicleReachM = 3;

struct MappedVoxel {
  VoxelMean sums;
  bool seen_from_afar = false;  ///< From beyond `kVehicleReachM`.
  bool settled = false;         ///< An earlier drive mapped it, so only an accept may drop it.
};

/// `lattice` is anchored at the tile's centre, and `views` are placed in it.
VoxelGrid<Voxel> without_movers(const VoxelGrid<MappedVoxel>& mapped, const Lattice& lattice,
                                const std::vector<PlacedView>& views);

}  // namespace changedet::lidar
