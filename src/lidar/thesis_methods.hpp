// The thesis's own three detectors, which judge every voxel of a scan by features alone.
#pragma once

#include <vector>

#include "changedet/objects/piece.hpp"
#include "lidar/scene.hpp"

namespace changedet::lidar {

/// The connected groups of the voxels that `options.method` flags.
std::vector<Piece> pieces_by_thesis(const Scene& scene, const std::vector<Node>& today);

}  // namespace changedet::lidar
