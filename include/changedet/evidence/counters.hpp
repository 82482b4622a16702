// What a later drive's scan adds to the counts of the map's surfels, and to those of its own.
#pragma once

#include <cstdint>

#include "changedet/evidence/counting.hpp"
#include "changedet/evidence/missing_hits.hpp"
#include "changedet/evidence/round_robin.hpp"

namespace changedet {

/// For `count_scan`: adds a scan's hits and passes to the map's surfels.
struct MapCounter {
  const PlacedScan& scan;
  std::uint32_t number;
  RoundRobinStep step;
  bool is_repeat;  ///< The scan sends much the same rays as an earlier one.

  static std::uint64_t slots(const SurfelBlock& block) { return block.mask; }
  static bool counts(const Surfel& surfel) { return surfel.own.solid(); }
  static bool from_anywhere(const Surfel&) { return false; }
  std::uint64_t asked_first(const SurfelBlock& block) const { return step.slots(block, scan); }

  /// Returns whether to probe the whole block: when it first comes into view, or has evidence.
  bool count(SurfelBlock& block, Surfel& surfel, RayOutcome outcome) const {
    const bool is_first = !surfel.other.any();
    const bool is_hit = outcome == RayOutcome::hit;
    // A repeated ray is not an independent observation, so it counts at most twice.
    const bool is_repeated_ray = is_repeat && !is_hit && surfel.other.hits == 0 &&
                                 surfel.other.passes + surfel.other.brackets >= 2;
    if (!is_repeated_ray) surfel.other.add(outcome);
    surfel.last_scan = number;
    block.touched.set(number);
    set_slot(block.suspects, surfel.key,
             !is_hit && weigh_mapped(surfel).verdict == Verdict::evidence);
    return is_first || block.suspects != 0;
  }

  /// Adds the hits of returns that lie in the very voxels of a block's surfels, which need no ray.
  void count_direct_hits(SurfelBlock& block, const ScanVoxels::Block& returns) const {
    for_each_slot(block.mask & returns.mask, [&](int slot) {
      Surfel& surfel = block.at(slot);
      if (all_true(counts(surfel), scan.hits(surfel, returns.index[slot])))
        count(block, surfel, RayOutcome::hit);
    });
  }
};

/// For `count_scan`: adds a scan's passes to those of the drive's earlier surfels that may be new.
struct DriveCounter {
  const PlacedScan& scan;
  std::uint32_t number;
  RoundRobinStep step;

  static std::uint64_t slots(const SurfelBlock& block) { return block.unshared; }
  static bool counts(const Surfel&) { return true; }
  /// A walker gives a voxel a few hits, and the robot may be far past before a ray gets through.
  static bool from_anywhere(const Surfel& surfel) {
    constexpr int kHitsOfStanding = 4;
    return surfel.own.hits < kHitsOfStanding;
  }
  std::uint64_t asked_first(const SurfelBlock& block) const { return step.slots(block, scan); }

  bool count(SurfelBlock& block, Surfel& surfel, RayOutcome outcome) const {
    const bool is_speck = outcome == RayOutcome::hit && scan.has_only_a_speck(surfel);
    surfel.own.add(is_speck ? RayOutcome::pass : outcome);
    block.touched.set(number);
    return false;
  }
};

}  // namespace changedet
