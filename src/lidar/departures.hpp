// Finds the mapped voxels that today's rays pass through.
#pragma once

#include <vector>

#include "lidar/scene.hpp"

namespace changedet::lidar {

struct SeenThrough {
  MapTile* tile = nullptr;
  std::uint32_t index = 0;
  Sight sight = Sight::unseen;
};

/// Reads only the scene's map and rays, so it can run while the scan is voxelised.
std::vector<SeenThrough> look_through_map(const Scene& scene);

/// Those that this drive has not seen anything at, as nodes with evidence.
std::vector<Node> weigh_departures(const Scene& scene,
                                   const std::vector<SeenThrough>& seen_through);

}  // namespace changedet::lidar
