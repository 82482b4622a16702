// Counts a merged cloud against a map. It has no rays, so only what touches a surface or stands
// over one can be told; the rest stays unobserved.
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/evidence/drive.hpp"
#include "changedet/map/cloud.hpp"

namespace changedet {

/// Adds the cloud's surfels to `drive`, and sets the counts of both visits.
inline void count_cloud(const CloudTiles& cloud, std::uint32_t number, const Tolerance& tolerance,
                        LocalMap& map, SurfelGrid& drive, const Parallel& parallel) {
  constexpr float kTypicalRangeVoxels = 50;  // The range from which it was seen is unknown.
  const float range_m = kTypicalRangeVoxels * tolerance.voxel_m;
  for (const auto& [key, voxels] : cloud) {
    for (std::size_t i = 0; i < voxels.size(); ++i)
      drive.at(voxels.key(i)) = surfel_without_rays(voxels.key(i), voxels[i].mean());
  }
  parallel.for_each(drive.blocks().size(), 64, [&](std::size_t i) {
    for (Surfel& surfel : drive.blocks()[i].surfels) fit_shape(surfel, drive);
  });

  const auto count = [&](SurfelBlock& block, const SurfelGrid& other, const auto& if_untouched) {
    const Lattice lattice(map.voxel_size_m(), block.keys().min);
    block.watched = block.in_reach = true;
    for (Surfel& surfel : block.surfels) {
      const Surfel* touched =
          touched_surfel(other, lattice, position_in(lattice, surfel), range_m, tolerance);
      surfel.other = touched != nullptr ? touched->own : if_untouched(surfel, lattice);
      surfel.last_scan = number;
    }
  };
  for (const auto& [key, voxels] : cloud) {
    if (voxels.empty()) continue;
    const Lattice of_tile(map.voxel_size_m(), voxels.key(0));
    const std::vector<Keyframe> keyframes = map.keyframes_near(of_tile.to_world(Vec3f{}));
    const KeyframeRays rays(keyframes, of_tile);
    const auto by_map = [&](const Surfel& surfel, const Lattice&) {
      return count_by_rays(surfel, map, rays, of_tile, range_m, tolerance);
    };
    parallel.for_each(drive.blocks().size(), 256, [&, &key = key](std::size_t i) {
      if (tile_of(drive.blocks()[i].keys().min) == key)
        count(drive.blocks()[i], map.surfels(), by_map);
    });
  }
  const auto by_cloud = [&](const Surfel& surfel, const Lattice& lattice) {
    return RayCounts::of(0, stands_over_surface(drive, lattice, position_in(lattice, surfel),
                                                tolerance.depth_m(range_m))
                                ? kInferredPasses
                                : 0);
  };
  std::vector<SurfelBlock>& mapped = map.surfels().blocks();
  parallel.for_each(mapped.size(), 64, [&](std::size_t i) {
    if (cloud.count(tile_of(mapped[i].keys().min)) != 0) count(mapped[i], drive, by_cloud);
  });
}

}  // namespace changedet
