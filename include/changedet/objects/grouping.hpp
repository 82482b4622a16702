// Groups surfels that are close enough to be one thing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "changedet/segment/graph.hpp"
#include "changedet/voxel/surfel.hpp"

namespace changedet {

using SurfelGroup = std::vector<const Surfel*>;

/// How far a surfel reaches for its neighbours, in voxels. Beams spread apart with range.
inline float link_radius(const Surfel& surfel) {
  const float kBeamSpacingRad = TUNE(BEAM, 0.04F), kLeast = TUNE(LINK, 2.3F), kMost = TUNE(LINKMAX, 4.F);
  if (surfel.nearest == Surfel::kAnyRange) return kLeast;
  return std::clamp(kBeamSpacingRad * Surfel::kRangeStep * static_cast<float>(surfel.nearest), kLeast, kMost);
}

/// The groups and their members are in order of key, whatever the order of `surfels`.
inline std::vector<SurfelGroup> group_surfels(SurfelGroup surfels) {
  std::sort(surfels.begin(), surfels.end(), [](const Surfel* a, const Surfel* b) { return KeyOrder{}(a->key, b->key); });
  VoxelGrid<std::uint8_t> earlier;
  std::vector<Edge> links;
  for (const Surfel* surfel : surfels) {
    const std::uint32_t i = earlier.insert(surfel->key);
    const Lattice in_voxels(1, surfel->key);
    const Vec3f position = position_in(in_voxels, *surfel);
    const float radius = link_radius(*surfel);
    KeyBox box = keys_around(surfel->key, static_cast<int>(radius + 0.7F));
    box.max.x = surfel->key.x;
    earlier.for_each_in(box, [&](const VoxelKey&, std::uint32_t j) {
      if (squared_norm(position_in(in_voxels, *surfels[j]) - position) < square(radius)) links.push_back({j, i});
    });
  }
  const Segmentation pieces = connected_pieces({std::vector<std::int32_t>(surfels.size(), 0), 1}, links);
  std::vector<SurfelGroup> groups(pieces.count);
  for (std::size_t i = 0; i < surfels.size(); ++i) groups[pieces.segment_of[i]].push_back(surfels[i]);
  return groups;
}

}  // namespace changedet
