// Finds what now stands where something else has gone, such as a person where a bush was. The map
// saw nothing through that space, and has voxels wherever the newcomer has, so only novelty tells.
#pragma once

#include <vector>

#include "changedet/objects/tracker.hpp"
#include "lidar/scene.hpp"

namespace changedet::lidar {

std::vector<Piece> find_replacements(const Scene& scene, const std::vector<Node>& today,
                                     const std::vector<const Track*>& tracks);

}  // namespace changedet::lidar
