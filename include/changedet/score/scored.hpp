// What the scorer worked out for one segment by itself, which it keeps for the next scan.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/score/candidate.hpp"
#include "changedet/score/cues.hpp"

namespace changedet::detail {

struct Scored {
  /// A group of the drive's surfels in a gone thing's space.
  struct Inside {
    VoxelSet voxels;
    std::optional<bool> is_another_thing{};
    std::optional<Cues> cues{};
  };

  Candidate candidate;
  std::optional<Cues> cues{};
  KeyBox searched{};  ///< For things in its space, if it has gone.
  std::vector<Inside> groups_inside{};
  std::vector<Candidate> within{};  ///< Those of them that are things.

  /// The entry for a group, which begins as that of the `last` scan if its voxels are the same.
  Inside& recall(const SurfelGroup& group, const Scored* last) {
    Inside fresh{VoxelSet::of(group)};
    const auto is_same = [&](const Inside& one) { return one.voxels.has_keys_of(fresh.voxels); };
    const auto own = std::find_if(groups_inside.begin(), groups_inside.end(), is_same);
    if (own != groups_inside.end()) return *own;
    if (last != nullptr) {
      const std::vector<Inside>& earlier = last->groups_inside;
      const auto same = std::find_if(earlier.begin(), earlier.end(), is_same);
      if (same != earlier.end()) fresh = *same;
    }
    return groups_inside.emplace_back(std::move(fresh));
  }
};

}  // namespace changedet::detail
