// The whole object that a change is part of. Where one car has replaced another, only their
// differences are evidence, and those do not show the object's shape.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/evidence/visits.hpp"
#include "changedet/voxel/voxel_mask.hpp"
#include "changedet/voxel/voxel_set.hpp"

namespace changedet {

class BodyFinder {
 public:
  /// `kind` picks the visit. It borrows `visits`.
  BodyFinder(const Visits& visits, ChangeKind kind, const Vec3f& up)
      : visits_(visits), grid_(visits.own(kind)), is_map_(kind == ChangeKind::disappeared) {
    constexpr double kLeastRiseM = 0.4;
    const double step = std::max(kLeastRiseM / visits.voxel_size_m, 2.0) / 2;
    for (const double steps : {-2, 2, -3, 3}) {
      const Vec3d rise = up.cast<double>() * (steps * step);
      column_.push_back(
          Vec3d{std::round(rise.x), std::round(rise.y), std::round(rise.z)}.cast<int>());
    }
  }

  /// The upright surfels that are connected to `part`, without its own. None if they run on beyond
  /// a vehicle's length, as a wall or a hedge does: the part is then a thing of its own.
  SurfelGroup rest_of(const VoxelSet& part) const {
    constexpr double kReachM = 5;
    constexpr std::size_t kMostSurfels = 20'000;
    const KeyBox reach = part.bounds().grown(static_cast<int>(kReachM / visits_.voxel_size_m));
    VoxelMask seen;
    std::vector<VoxelKey> open;
    for (const VoxelSet::Member& member : part) {
      seen.insert(member.key);
      if (is_upright(member.key)) open.push_back(member.key);
    }
    SurfelGroup rest;
    while (!open.empty()) {
      const VoxelKey key = open.back();
      open.pop_back();
      if (!reach.contains(key) || rest.size() > kMostSurfels) return {};
      grid_.for_each_in(keys_around(key, 1), [&](const Surfel& surfel) {
        if (!seen.insert(surfel.key)) return;
        if (!is_there(&surfel) || !is_upright(surfel.key)) return;
        rest.push_back(&surfel);
        open.push_back(surfel.key);
      });
    }
    return rest;
  }

 private:
  bool is_there(const Surfel* surfel) const {
    return surfel != nullptr &&
           (is_map_ ? surfel->own.solid() : is_occupied(*surfel, visits_.scan));
  }

  /// The floor has nothing just above or below it, so the search stops there.
  bool is_upright(const VoxelKey& key) const {
    return std::any_of(column_.begin(), column_.end(),
                       [&](const VoxelKey& step) { return is_there(grid_.find(key + step)); });
  }

  const Visits& visits_;
  const SurfelGrid& grid_;
  bool is_map_;
  std::vector<VoxelKey> column_;
};

}  // namespace changedet
