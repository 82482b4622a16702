// Weighs each voxel against what the other visit saw.
#pragma once

#include <vector>

#include "pipeline/lidar/scene.hpp"

namespace changedet::lidar {

/// A node for each voxel of the newest scan, by its index. Mapped voxels that it hits gain support.
std::vector<Node> match_with_map(const Scene& scene);

/// Gives evidence to the unmatched nodes that stand where the map saw through.
void weigh_arrivals(const Scene& scene, std::vector<Node>& today);

/// The mapped voxels that today's rays pass through.
std::vector<Node> weigh_departures(const Scene& scene);

/// The matched nodes whose hue differs from the map's.
std::vector<Node> weigh_colours(const Scene& scene, const std::vector<Node>& today);

}  // namespace changedet::lidar
