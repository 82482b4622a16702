// A format-1 tile has only its voxels' means. The rest of a surfel follows from those and from the
// keyframes, so an old map is read as a new one, tile by tile, and its file is left as it is.
#pragma once

#include "changedet/map/map_store.hpp"

namespace changedet::lidar {

/// Gives shapes and counts to the tile's surfels, by the keyframes that were taken near it.
void migrate_tile(Tile& tile, Span<const Keyframe> keyframes, double voxel_size_m);

/// From cells the size of the map's voxels.
BodyCells migrate_body(const BodyCells& in_voxels, double voxel_size_m);

}  // namespace changedet::lidar
