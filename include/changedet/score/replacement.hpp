// What stands where something has gone. The map never saw inside the thing that left, and has hits
// all over its surface, so the counts alone cannot show that something else is there now.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "changedet/evidence/map_counts.hpp"
#include "changedet/evidence/visits.hpp"
#include "changedet/score/candidate.hpp"
#include "changedet/score/familiarity.hpp"
#include "changedet/score/own_cues.hpp"
#include "changedet/score/vacated_space.hpp"
#include "changedet/segment/grouping.hpp"

namespace changedet {

/// Fewer gone surfels bound no space.
inline constexpr std::size_t kLeastGoneSurfels = 6;

/// In voxels. The remains of a replaced thing lie this near to the new one.
inline constexpr int kReplacedReach = 4;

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

/// `least_width` is a standard deviation, in voxels.
inline bool is_one_plane(const SurfelGroup& group, float least_width = 1) {
  constexpr float kThinness = 0.25F;
  const Lattice in_voxels(1, group[0]->key);
  Scatter scatter;
  for (const Surfel* surfel : group) scatter.add(position_in(in_voxels, *surfel));
  const Vec3f spread = scatter.shape(kLeastSpreadVoxels).spread_m;
  return spread.y > least_width && spread.x < kThinness * spread.y;
}

/// A polished floor lies in the middle, between a thing and its reflection.
inline bool is_floor(const SurfelGroup& group, const SurfelGrid& map) {
  constexpr float kLeastWidth = 0.4F;  // A strip of floor has it, and one ring on a person has not.
  const Surfel& middle = *group[group.size() / 2];
  const Lattice in_voxels(1, middle.key);
  return is_one_plane(group, kLeastWidth) &&
         continues_a_plane(map, in_voxels, position_in(in_voxels, middle), 0.5F);
}

/// A drive's surfel that touches the map gets no passes of its own, but the map's there does.
inline bool has_been_vacated(const Surfel& surfel, const Visits& visits) {
  if (surfel.other.hits == 0 || surfel.last_scan == visits.scan) return false;
  const Lattice in_voxels(1, surfel.key);
  const Surfel* mapped = nearest_surfel(visits.map, in_voxels, position_in(in_voxels, surfel), 1,
                                        [](const Surfel& near) { return near.own.solid(); });
  return mapped != nullptr && mapped->other.passes_since_hit > 1;
}

inline float diagonal_of(const VoxelSet& voxels) {
  return norm((voxels.bounds().size() + VoxelKey{1, 1, 1}).cast<float>());
}

inline std::size_t count_within(const VoxelSet& voxels, const SurfelGroup& surface, float margin) {
  const ConvexBound bound(surface);
  return std::count_if(voxels.begin(), voxels.end(), [&](const VoxelSet::Member& member) {
    return bound.contains(member.key, member.voxel, margin);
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

inline std::optional<VacatedSpace> space_of(const Segment& gone, const std::optional<Vec3f>& up,
                                            const Visits& visits) {
  const SurfelGroup surface = evidence_in(gone, visits);
  if (surface.size() < kLeastGoneSurfels) return std::nullopt;
  return VacatedSpace(surface, up, visits);
}

/// Whether kernel novelty tells a group of the drive's surfels from the remains of a gone thing.
inline bool is_another_thing(const SurfelGroup& group, const Visits& visits,
                             const VoxelModel& model, const NoveltyParams& params) {
  return params.enabled && is_novel(group, visits.drive, visits.map, model, params, false);
}

/// The things inside the space of one that has gone. `is_another(group)` is asked about those that
/// may be its remains.
template <class IsAnother>
std::vector<Segment> things_within(const VacatedSpace& space, const Visits& visits,
                                   const IsAnother& is_another) {
  constexpr std::size_t kLeastSurfels = 4;
  SurfelGroup inside;
  visits.drive.for_each_in(space.keys(), [&](const Surfel& surfel) {
    if (is_occupied(surfel, visits.scan) && space.contains(surfel) &&
        !detail::has_been_vacated(surfel, visits) && !visits.ignores(surfel))
      inside.push_back(&surfel);
  });
  std::vector<Segment> things;
  for (SurfelGroup& group : group_surfels(inside, kLeastSurfels)) {
    const bool was_hidden = std::none_of(
        group.begin(), group.end(), [](const Surfel* surfel) { return surfel->other.hits > 0; });
    if (detail::is_floor(group, visits.map)) continue;
    if (was_hidden || (detail::stands_alone(group, visits.drive) && is_another(group)))
      things.emplace_back(Segment{ChangeKind::appeared, std::move(group)}).is_within_gone = true;
  }
  return things;
}

/// Whether kernel novelty, in colour, takes a segment of another hue for another thing.
inline bool is_repainted(const Segment& segment, const Visits& visits, const VoxelModel& model,
                         const NoveltyParams& params) {
  return params.enabled && is_novel(segment.surfels, visits.drive, visits.map, model, params, true);
}

/// Whether `part` is more of `whole`: it shares voxels with it, or is a scrap or a lone face that
/// lies close by within its space.
inline bool is_fragment_of(const ChangeVoxels& part, const ChangeVoxels& whole,
                           const Visits& visits) {
  constexpr float kNearVoxels = 5;
  const bool is_gone = whole.kind == ChangeKind::disappeared;
  const VoxelSet &own = is_gone ? part.gone : part.present,
                 &theirs = is_gone ? whole.gone : whole.present;
  if (own.count_shared(theirs) > 0) return true;
  if (part.kind != whole.kind || own.count_near(theirs, kNearVoxels) == 0) return false;
  const SurfelGrid& visit = visits.own(whole.kind);
  return (own.size() < kLeastObjectSurfels || detail::is_one_plane(own.surfels_in(visit))) &&
         2 * detail::count_within(own, theirs.surfels_in(visit), 1) >= own.size();
}

/// Whether some gone voxels may be part of a thing that `present` has replaced.
inline bool may_be_replaced_by(const VoxelSet& gone, const VoxelSet& present) {
  return detail::diagonal_of(gone) < 2 * detail::diagonal_of(present) &&
         2 * gone.count_near(present, kReplacedReach) > gone.size();
}

inline bool is_dwarfed_by(const VoxelSet& gone, const VoxelSet& present) {
  constexpr float kTimesLarger = 8;  // More than a car is than a piece of the one before it.
  return kTimesLarger * detail::diagonal_of(gone) < detail::diagonal_of(present);
}

/// The evidence of absence around a new thing. Much of an old one is hidden by the new one, or
/// touches it, so its remains may be too scattered to make a segment.
inline VoxelSet gone_around(const VoxelSet& present, const Visits& visits) {
  SurfelGroup gone;
  visits.map.for_each_suspect_in(present.bounds().grown(kReplacedReach), [&](const Surfel& surfel) {
    if (visits.is_evidence(ChangeKind::disappeared, surfel) && !visits.ignores(surfel))
      gone.push_back(&surfel);
  });
  return VoxelSet::of(gone);
}

/// Whether either of two things has voxels in the other's space.
inline bool overlap_in_space(const VoxelSet& gone, const VoxelSet& present, const Visits& visits) {
  constexpr float kMarginVoxels = 0.5F;
  return detail::count_within(present, gone.surfels_in(visits.map), kMarginVoxels) > 0 ||
         detail::count_within(gone, present.surfels_in(visits.drive), kMarginVoxels) > 0;
}

/// Whether `present` has taken the place of `gone`: it is of like size, and stands in its space.
inline bool has_replaced(const VoxelSet& present, const VoxelSet& gone, const Visits& visits) {
  if (gone.size() < kLeastGoneSurfels ||
      detail::diagonal_of(present) > 2.5F * detail::diagonal_of(gone))
    return false;
  const SurfelGroup now = present.surfels_in(visits.drive), before = gone.surfels_in(visits.map);
  constexpr float kMarginVoxels = 2;  // Where the two overlap, neither is evidence.
  return detail::has_stood(now, before) && !detail::is_one_plane(before) &&
         (4 * detail::count_within(present, before, kMarginVoxels) > present.size() ||
          4 * detail::count_within(gone, now, kMarginVoxels) > gone.size());
}

}  // namespace changedet
