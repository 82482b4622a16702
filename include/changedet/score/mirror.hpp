// A puddle reflects rays, which then seem to have gone through the ground, as into a hole.
#pragma once

#include <cmath>

#include "changedet/evidence/visits.hpp"
#include "changedet/voxel/voxel_set.hpp"

namespace changedet {

/// Whether the map's surfels that border on a patch lie in its plane, as around a puddle. Those
/// around the top of something low, such as a person who lies there, are beneath it.
inline bool is_flush(const VoxelSet& patch, const Lattice& in_voxels, const Vec3f& middle,
                     const Vec3f& normal, const SurfelGrid& map) {
  constexpr float kMostStep = 0.5F;
  float height_sum = 0, count = 0;
  for (const auto& member : patch) {
    map.for_each_in(keys_around(member.key, 2), [&](const Surfel& surfel) {
      if (patch.contains(surfel.key)) return;
      height_sum += dot(position_in(in_voxels, surfel) - middle, normal);
      ++count;
    });
  }
  return height_sum >= -kMostStep * count;
}

/// Of the returns whose rays crossed a level patch that seems to have gone, the share that are the
/// mirror image of something in the map. A hole's own returns lie right below it, and do not count.
inline float mirrored_share(const VoxelSet& gone, const Vec3f& up, const Visits& visits) {
  constexpr float kLevel = 0.98F, kLeastDepth = 1.5F, kFlatness = 0.4F;
  constexpr int kAround = 2;
  const Lattice in_voxels(1, gone[0].key);
  Scatter scatter;
  for (const auto& [key, voxel] : gone) scatter.add(in_voxels.position(key, voxel));
  const Shape patch = scatter.shape(kLeastSpreadVoxels);
  if (patch.spread_m.x > kFlatness || std::abs(dot(patch.normal, up)) < kLevel) return 0;
  const Vec3f normal = dot(patch.normal, up) > 0 ? patch.normal : -patch.normal;
  if (!is_flush(gone, in_voxels, scatter.mean(), normal, visits.map)) return 0;
  const auto is_on_patch = [&](const Vec3f& at) {
    return gone.bounds().grown(kAround).contains(in_voxels.key_of(at));
  };

  float crossed = 0, mirrored = 0;
  for (const SurfelBlock& block : visits.drive.blocks()) {
    if (dot(block.centre(in_voxels) - scatter.mean(), normal) > kAround) continue;
    block.for_slots(block.unshared, [&](const Surfel& surfel) {
      const Vec3f at = position_in(in_voxels, surfel), back = surfel.to_sensor.get();
      const float depth = dot(scatter.mean() - at, normal), rise = dot(back, normal);
      if (depth < kLeastDepth || rise < 0.01F || !is_on_patch(at + back * (depth / rise))) return;
      ++crossed;
      const VoxelKey image = in_voxels.key_of(at + normal * (2 * depth));
      mirrored += static_cast<float>(!is_on_patch(at + normal * depth) &&
                                     visits.map.any_in(keys_around(image, kAround)));
    });
  }
  return mirrored / (crossed + 1);
}

}  // namespace changedet
