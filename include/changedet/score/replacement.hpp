// What stands where something has gone. The map never saw inside the thing that left, and has hits
// all over its surface, so the counts alone cannot show that something else is there now.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/score/candidate.hpp"
#include "changedet/score/familiarity.hpp"
#include "changedet/segment/grouping.hpp"
#include "changedet/voxel/convex_bound.hpp"

namespace changedet {

/// Fewer gone surfels bound no space.
inline constexpr std::size_t kLeastGoneSurfels = 6;

namespace detail {

/// The floor that a thing stood on, and a wall that it leant on, run on beyond it.
inline bool stands_alone(const SurfelGroup& group, const SurfelGrid& drive) {
  VoxelGrid<std::uint8_t> seen;
  for (const Surfel* surfel : group) seen.insert(surfel->key);
  for (const Surfel* surfel : group) {
    drive.for_each_in(keys_around(surfel->key, 1), [&](const Surfel& other) {
      if (other.own.solid() && other.other.hits > 0) seen.insert(other.key);
    });
  }
  return seen.size() <= 3 * group.size();
}

/// A polished floor lies in the middle, between a thing and its reflection.
inline bool is_one_plane(const SurfelGroup& group) {
  constexpr float kThinness = 0.25F;
  const Lattice in_voxels(1, group[0]->key);
  Scatter scatter;
  for (const Surfel* surfel : group) scatter.add(position_in(in_voxels, *surfel));
  const Vec3f spread = scatter.shape(kLeastSpreadVoxels).spread_m;
  return spread.y > 1 && spread.x < kThinness * spread.y;
}

inline float diagonal_of(const VoxelSet& voxels) {
  return norm((voxels.bounds().size() + VoxelKey{1, 1, 1}).cast<float>());
}

inline SurfelGroup surfels_at(const VoxelSet& voxels, const SurfelGrid& visit) {
  SurfelGroup surfels;
  surfels.reserve(voxels.size());
  for (const VoxelSet::Member& member : voxels) surfels.push_back(visit.find(member.key));
  return surfels;
}

inline std::size_t count_within(const VoxelSet& voxels, const SurfelGroup& surface) {
  const ConvexBound bound(surface);
  return std::count_if(voxels.begin(), voxels.end(), [&](const VoxelSet::Member& member) {
    return bound.contains(member.key, member.voxel, 1);
  });
}

/// Whether a thing has been hit for about as long as the other has been missed, which a walker
/// has not.
inline bool has_stood(const SurfelGroup& present, const SurfelGroup& gone) {
  float hits = 0, passes = 0;
  for (const Surfel* surfel : present)
    hits += static_cast<float>(surfel->own.hits - surfel->earlier_passes);
  for (const Surfel* surfel : gone) passes += static_cast<float>(surfel->other.passes);
  return 3 * hits / static_cast<float>(present.size()) > passes / static_cast<float>(gone.size());
}

}  // namespace detail

/// The things inside the space of one that has gone, which kernel novelty tells from its remains.
inline std::vector<SurfelGroup> things_within(const SurfelGroup& gone, const Visits& visits,
                                              const VoxelModel& model,
                                              const NoveltyParams& params) {
  constexpr std::size_t kLeastSurfels = 4;
  constexpr float kClearOfFloor = -0.25F;
  const ConvexBound bound(gone);
  SurfelGroup inside;
  visits.drive.for_each_in(bound.keys(), [&](const Surfel& surfel) {
    if (is_occupied(surfel, visits.scan) &&
        bound.contains(surfel.key, surfel.voxel, kClearOfFloor) && !visits.ignores(surfel))
      inside.push_back(&surfel);
  });
  std::vector<SurfelGroup> things;
  for (SurfelGroup& group : group_surfels(inside, kLeastSurfels)) {
    const bool was_hidden = std::none_of(
        group.begin(), group.end(), [](const Surfel* surfel) { return surfel->other.hits > 0; });
    if (was_hidden || (params.enabled && !detail::is_one_plane(group) &&
                       detail::stands_alone(group, visits.drive) &&
                       is_novel(group, visits.drive, visits.map, model, params, false)))
      things.push_back(std::move(group));
  }
  return things;
}

/// Whether some gone voxels may be part of one that `present` has replaced.
inline bool may_be_replaced_by(const VoxelSet& gone, const VoxelSet& present) {
  constexpr float kNearVoxels = 4;
  return detail::diagonal_of(gone) < 2 * detail::diagonal_of(present) &&
         2 * gone.count_near(present, kNearVoxels) > gone.size();
}

/// Whether `present` has taken the place of `gone`: it is of like size, and stands in its space.
inline bool has_replaced(const VoxelSet& present, const VoxelSet& gone, const Visits& visits) {
  if (gone.size() < kLeastGoneSurfels ||
      detail::diagonal_of(present) > 2.5F * detail::diagonal_of(gone))
    return false;
  const SurfelGroup now = detail::surfels_at(present, visits.drive),
                    before = detail::surfels_at(gone, visits.map);
  return detail::has_stood(now, before) &&
         (4 * detail::count_within(present, before) > present.size() ||
          4 * detail::count_within(gone, now) > gone.size());
}

}  // namespace changedet
