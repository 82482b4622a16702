// Weighs each of today's voxels against what the map saw.
#pragma once

#include <vector>

#include "lidar/scene.hpp"

namespace changedet::lidar {

/// A node for each voxel of the newest scan, by its index. Mapped voxels that it hits gain support.
/// It does not read the scene's ground, so it can run while that is estimated.
std::vector<Node> match_with_map(const Scene& scene);

void measure_heights(const Scene& scene, std::vector<Node>& today);

/// Gives evidence to the unmatched nodes that stand where the map saw through, and returns them.
std::vector<Node> weigh_arrivals(const Scene& scene, std::vector<Node>& today);

/// The matched nodes whose hue differs from the map's.
std::vector<Node> weigh_colours(const Scene& scene, const std::vector<Node>& today);

}  // namespace changedet::lidar
