// The map's counts at a spot where a later drive has a surfel.
#pragma once

#include <algorithm>
#include <optional>

#include "changedet/evidence/keyframe.hpp"
#include "changedet/map/local_map.hpp"

namespace changedet {

/// Of the map's surfels that a point would have hit, a solid one, or else the most nearly so.
inline const Surfel* touched_surfel(const SurfelGrid& map, const Lattice& lattice,
                                    const Vec3f& position, float range_m,
                                    const Tolerance& tolerance) {
  const Surfel* best = nullptr;
  const auto offer = [&](const Surfel& mapped) {
    if (best != nullptr && best->own.solid()) return;
    if (!tolerance.touches(mapped, position - position_in(lattice, mapped), range_m)) return;
    if (best == nullptr || mapped.own.hit_rate() > best->own.hit_rate()) best = &mapped;
  };
  const VoxelKey key = lattice.key_of(position);
  if (const Surfel* same = map.find(key)) offer(*same);
  if (best == nullptr || !best->own.solid()) map.for_each_in(keys_around(key, 1), offer);
  return best;
}

/// A merged cloud has no rays. But if it has a surface behind a spot, and nothing at the spot, then
/// whoever made it would have seen a thing that stood there. `sight` is a unit vector.
inline bool has_surface_behind(const SurfelGrid& cloud, const Lattice& lattice,
                               const Vec3f& position, const Vec3f& sight, float depth_m) {
  constexpr int kStepVoxels = 2;
  constexpr int kFarthestVoxels = 100;
  for (int step = kStepVoxels; step < kFarthestVoxels; step += kStepVoxels) {
    const Vec3f probe = position + sight * (static_cast<float>(step) * lattice.voxel_size_m());
    const Surfel* met = nearest_surfel(
        cloud, lattice, probe, 1, [](const Surfel& surfel) { return surfel.form == Form::flat; });
    if (met != nullptr)
      return std::abs(dot(met->axis.get(), position - position_in(lattice, *met))) > depth_m;
  }
  return false;
}

/// The same for a spot that has no line of sight either: the surface must lie all around its foot.
inline bool stands_over_surface(const SurfelGrid& cloud, const Lattice& lattice,
                                const Vec3f& position, float depth_m) {
  constexpr int kHighestVoxels = 16;
  constexpr float kClearance = 1.5F, kAroundVoxels = 3;
  const auto is_flat = [](const Surfel& surfel) { return surfel.form == Form::flat; };
  const Surfel* below = nearest_surfel(cloud, lattice, position, kHighestVoxels, is_flat);
  if (below == nullptr) return false;
  const Vec3f normal = below->axis.get();
  const float height_m = dot(normal, position - position_in(lattice, *below));
  if (std::abs(height_m) < kClearance * depth_m) return false;
  const Vec3f foot = position - normal * height_m,
              side = cross(normal, std::abs(normal.x) < 0.5F ? Vec3f{1, 0, 0} : Vec3f{0, 1, 0});
  const Vec3f u = side * (kAroundVoxels * lattice.voxel_size_m() / norm(side)),
              v = cross(normal, u);
  int sides = 0;
  for (const Vec3f& step : {u, -u, v, -v})
    sides += static_cast<int>(nearest_surfel(cloud, lattice, foot + step, 2,
                                             [](const Surfel&) { return true; }) != nullptr);
  return sides == 4;
}

/// Whether a spot lies in the plane of a surface near it, as in a gap between a floor's samples.
inline bool continues_a_plane(const SurfelGrid& cloud, const Lattice& lattice,
                              const Vec3f& position, float depth_m) {
  constexpr int kReachVoxels = 8;
  int near = 0, coplanar = 0;
  cloud.for_each_in(keys_around(lattice.key_of(position), kReachVoxels), [&](const Surfel& surfel) {
    if (surfel.form != Form::flat) return;
    ++near;
    coplanar += static_cast<int>(
        std::abs(dot(surfel.axis.get(), position - position_in(lattice, surfel))) < depth_m);
  });
  return 10 * coplanar > near;
}

/// What such an inference counts for.
inline constexpr int kInferredPasses = 4;

/// For a spot where the map has no surfel. `surfel` must have its shape.
inline RayCounts count_by_rays(const Surfel& surfel, const LocalMap& map,
                               const KeyframeRays& keyframes, const Lattice& lattice, float range_m,
                               const Tolerance& tolerance) {
  constexpr int kEnough = 10;
  const LocalMap::LoadedTile* tile = map.tile(tile_of(surfel.key));
  if (tile == nullptr) return {};
  const Vec3f position = position_in(lattice, surfel);
  const auto holds = [&](const Box& box) { return box.contains(lattice.to_world(position)); };
  if (std::any_of(tile->vacated.begin(), tile->vacated.end(), holds))
    return RayCounts::of(0, kInferredPasses);
  const RayCounts counts = keyframes.count(surfel, position, tolerance, kEnough);
  if (counts.any() || !tile->from_cloud) return counts;
  const float depth_m = tolerance.depth_m(range_m);
  if (continues_a_plane(map.surfels(), lattice, position, depth_m)) return {};
  const bool was_empty =
      surfel.nearest == Surfel::kAnyRange
          ? stands_over_surface(map.surfels(), lattice, position, depth_m)
          : has_surface_behind(map.surfels(), lattice, position, -surfel.to_sensor.get(), depth_m);
  return RayCounts::of(0, was_empty ? std::min<int>(surfel.samples, kInferredPasses) : 0);
}

}  // namespace changedet
