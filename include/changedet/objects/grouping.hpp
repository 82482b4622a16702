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
  constexpr float kBeamSpacingRad = 0.04F, kLeast = 2.3F, kMost = 4;
  if (surfel.nearest == Surfel::kAnyRange) return kLeast;
  return std::clamp(kBeamSpacingRad * Surfel::kRangeStep * static_cast<float>(surfel.nearest),
                    kLeast, kMost);
}

/// The groups and their members are in order of key, whatever the order of `surfels`.
inline std::vector<SurfelGroup> group_surfels(SurfelGroup surfels) {
  std::sort(surfels.begin(), surfels.end(),
            [](const Surfel* a, const Surfel* b) { return KeyOrder{}(a->key, b->key); });
  constexpr int kSurrounded =
      8;  // Of 3x3x3 voxels. Such a surfel is within a patch, whose rim reaches out.
  VoxelGrid<std::uint8_t> grid;
  for (const Surfel* surfel : surfels) grid.insert(surfel->key);
  std::vector<Edge> links;
  for (std::uint32_t i = 0; i < surfels.size(); ++i) {
    const Surfel& surfel = *surfels[i];
    int adjacent = 0;
    grid.for_each_in(keys_around(surfel.key, 1), [&](const VoxelKey&, std::uint32_t j) {
      ++adjacent;
      if (j < i) links.push_back({j, i});
    });
    if (adjacent >= kSurrounded) continue;
    const Lattice in_voxels(1, surfel.key);
    const Vec3f position = position_in(in_voxels, surfel);
    const float radius = link_radius(surfel);
    grid.for_each_in(
        keys_around(surfel.key, static_cast<int>(radius + 0.7F)),
        [&](const VoxelKey& key, std::uint32_t j) {
          if (squared_norm(key - surfel.key) > 3 &&
              squared_norm(position_in(in_voxels, *surfels[j]) - position) < square(radius))
            links.push_back({j, i});
        });
  }
  const Segmentation pieces =
      connected_pieces({std::vector<std::int32_t>(surfels.size(), 0), 1}, links);
  std::vector<SurfelGroup> groups(pieces.count);
  for (std::size_t i = 0; i < surfels.size(); ++i)
    groups[pieces.segment_of[i]].push_back(surfels[i]);
  return groups;
}

}  // namespace changedet
