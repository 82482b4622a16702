// Counts a merged cloud against a map. It has no rays, so only what touches a surface or stands
// over one can be told; the rest stays unobserved.
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/evidence/drive.hpp"
#include "changedet/map/cloud.hpp"

namespace changedet {

namespace detail {

/// Marks all of a block as compared by scan `number`, and lists its surfels.
inline std::vector<Surfel*> open_block(SurfelBlock& block, std::uint32_t number) {
  block.in_reach = true;
  block.suspects = block.mask;
  for (Surfel& surfel : block.surfels) surfel.last_scan = number;
  const BlockSlots all{&block, block.mask};
  return surfels_of({&all, 1});
}

inline RayCounts counts_in_cloud(const SurfelGrid& cloud, const Lattice& lattice,
                                 const Vec3f& position, const Tolerance& tolerance) {
  const float range_m = kTypicalRangeVoxels * tolerance.voxel_m;
  if (const Surfel* touched = touched_surfel(cloud, lattice, position, range_m, tolerance))
    return touched->own;
  const bool is_empty = stands_over_surface(cloud, lattice, position, tolerance.depth_m(range_m));
  return RayCounts::of(0, is_empty ? kInferredPasses : 0);
}

}  // namespace detail

/// Adds the cloud's surfels to `drive`, and sets the counts of both visits.
inline void count_cloud(const CloudTiles& cloud, std::uint32_t number, const Tolerance& tolerance,
                        LocalMap& map, SurfelGrid& drive, const Parallel& parallel) {
  for (const auto& [key, voxels] : cloud) {
    for (std::size_t i = 0; i < voxels.size(); ++i)
      drive.at(voxels.key(i)) = surfel_without_rays(voxels.key(i), voxels[i].mean());
  }
  parallel.for_each(drive.blocks().size(), 64, [&](std::size_t i) {
    for (Surfel& surfel : drive.blocks()[i].surfels) fit_shape(surfel, drive);
  });

  for (const auto& [key, voxels] : cloud) {
    if (voxels.empty()) continue;
    const MapCounts by_map(map, Lattice(map.voxel_size_m(), voxels.key(0)), tolerance);
    parallel.for_each(drive.blocks().size(), 256, [&, &key = key](std::size_t i) {
      SurfelBlock& block = drive.blocks()[i];
      if (tile_of(block.keys().min) != key) return;
      by_map.count(detail::open_block(block, number));
      block.unshared = slots_where(block, block.mask, may_be_new);
    });
  }
  std::vector<SurfelBlock>& mapped = map.surfels().blocks();
  parallel.for_each(mapped.size(), 64, [&](std::size_t i) {
    if (cloud.count(tile_of(mapped[i].keys().min)) == 0) return;
    const Lattice lattice(map.voxel_size_m(), mapped[i].keys().min);
    for (Surfel* surfel : detail::open_block(mapped[i], number))
      surfel->other =
          detail::counts_in_cloud(drive, lattice, position_in(lattice, *surfel), tolerance);
  });
}

}  // namespace changedet
