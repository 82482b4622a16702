// A change as one scan's counts show it, before the tracker gives it an id.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/voxel/voxel_set.hpp"

namespace changedet {

/// What a change is made of.
struct ChangeVoxels {
  ChangeKind kind = ChangeKind::appeared;
  VoxelSet present{};  ///< The drive's.
  VoxelSet gone{};     ///< The map's.

  std::size_t size() const { return present.size() + gone.size(); }

  std::size_t count_shared(const ChangeVoxels& other) const {
    return present.count_shared(other.present) + gone.count_shared(other.gone);
  }

  void insert(const ChangeVoxels& other) {
    present.insert(other.present);
    gone.insert(other.gone);
  }

  template <class Keeps>
  ChangeVoxels where(const Keeps& keeps) const {
    return {kind, present.where(keeps), gone.where(keeps)};
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const VoxelSet* set : {&present, &gone}) std::for_each(set->begin(), set->end(), visit);
  }

  std::vector<VoxelKey> keys() const {
    std::vector<VoxelKey> all;
    all.reserve(size());
    for_each([&](const VoxelSet::Member& member) { all.push_back(member.key); });
    return all;
  }

  /// Half a voxel around each mean.
  Box box(double voxel_size_m) const {
    Box means;
    for_each([&](const VoxelSet::Member& member) {
      means.extend(world_position(voxel_size_m, member.key, member.voxel));
    });
    return means.grown(voxel_size_m / 2);
  }
};

struct Candidate {
  ChangeVoxels voxels;
  float confidence = 0;
  std::size_t shown = 0;    ///< How many of its surfels the latest scan hit, or passed through.
  std::size_t carried = 0;  ///< How many were made by something that travels with the lidar.
  std::size_t missed = 0;   ///< How many are not solid, if their own visit's brackets count.

  static Candidate of(ChangeKind kind, const SurfelGroup& surfels, std::uint32_t scan) {
    Candidate candidate{{kind}};
    (kind == ChangeKind::disappeared ? candidate.voxels.gone : candidate.voxels.present) =
        VoxelSet::of(surfels);
    for (const Surfel* surfel : surfels) {
      candidate.shown += static_cast<std::size_t>(surfel->last_scan == scan);
      candidate.carried += static_cast<std::size_t>(surfel->carried);
      const RayCounts& own = surfel->own;
      candidate.missed += static_cast<std::size_t>(
          kind == ChangeKind::appeared && own.hit_rate(own.brackets) <= RayCounts::kSolidRate);
    }
    return candidate;
  }

  /// Whether the rays keep going through it or close by, and the latest scan hit no part.
  bool is_missed() const { return shown == 0 && 2 * missed > voxels.size(); }

  void absorb(const Candidate& other) {
    voxels.insert(other.voxels);
    confidence = std::max(confidence, other.confidence);
    shown += other.shown;
    carried += other.carried;
    missed += other.missed;
  }
};

}  // namespace changedet
