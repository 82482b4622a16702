// What a later drive has counted so far: its own surfels, and its hits and passes on the map's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "changedet/evidence/carried_space.hpp"
#include "changedet/evidence/counters.hpp"
#include "changedet/evidence/hue.hpp"
#include "changedet/evidence/map_counts.hpp"
#include "changedet/evidence/missing_hits.hpp"

namespace changedet {

/// Whether the map, by its counts, may lack one of the drive's surfels.
inline bool may_be_new(const Surfel& surfel) {
  return !is_shared(surfel.other, static_cast<float>(surfel.other.passes + surfel.other.brackets));
}

class Drive {
 public:
  const SurfelGrid& surfels() const { return surfels_; }
  SurfelGrid& surfels() { return surfels_; }

  /// Adds a scan's voxels, and its passes through earlier ones. Returns the surfels that are due to
  /// be compared with the map.
  std::vector<BlockSlots> add(const PlacedScan& scan, std::uint32_t number, double time_s,
                              const RoundRobinStep& step, CarriedSpace& carried,
                              const Parallel& parallel) {
    erase_clutter(scan, number);
    earlier_ = KeyframeRays(keyframes_, scan.lattice);
    carried.update(scan, time_s, earlier_, surfels_);
    std::vector<BlockSlots> due = add_samples(
        surfels_, scan, number, carried,
        [](Surfel& surfel) {
          if (has_departed(surfel)) surfel.forget();
        },
        parallel);
    count_scan(surfels_, scan, DriveCounter{scan, number, step}, parallel);
    return due;
  }

  /// Sets the map's counts on each of `due`: those of the map's surfel that it touches, or else
  /// those of the map's keyframes. Without `use_rays`, whatever the map lacks counts as seen empty.
  void compare(const std::vector<BlockSlots>& due, const PlacedScan& scan, const SurfelGrid& map,
               const MapCounts& map_counts, bool use_rays, const Parallel& parallel) {
    parallel.for_chunks(due.size(), 96, [&](std::size_t begin, std::size_t end) {
      const Span<const BlockSlots> blocks(&due[begin], end - begin);
      const auto fit = [&](Surfel& surfel) { fit_shape(surfel, surfels_); };
      std::vector<Surfel*> untouched, unshared;
      for (Surfel* surfel : surfels_of(blocks)) {
        const Surfel* touched = map_counts.touched_by(*surfel);
        surfel->other = touched != nullptr ? touched->own : kSeenEmpty;
        surfel->recoloured = touched != nullptr && has_other_hue(*surfel, *touched, map);
        if (!may_be_new(*surfel)) continue;
        unshared.push_back(surfel);
        if (touched == nullptr && use_rays) {
          untouched.push_back(surfel);
        } else {
          fit(*surfel);
        }
      }
      map_counts.count_by_rays(untouched, fit);
      add_own_passes(unshared, scan);
      for (const BlockSlots& some : blocks) mark(some);
    });
  }

  /// Whether a scan sends much the same rays as one that was kept: its lidar stands still, and has
  /// a pattern that repeats.
  bool repeats(const PlacedScan& scan) const {
    return std::any_of(keyframes_.begin(), keyframes_.end(), [&](const Keyframe& kept) {
      const Pose step = kept.pose.inverse() * scan.map_from_sensor;
      return norm(step.translation) < kStillVoxels * scan.tolerance.voxel_m &&
             step.angle_rad() < RangeView::kColumnRad &&
             2 * scan.view->directions_shared_with(*kept.view) > scan.view->size();
    });
  }

  /// Keeps the scan's rays if they add to those of the last few.
  void remember(const PlacedScan& scan) {
    constexpr std::size_t kKept = 16;
    const Keyframe keyframe{scan.map_from_sensor, field_of(*scan.view), scan.view};
    if (!adds_to(keyframes_, keyframe, scan.tolerance.voxel_m)) return;
    earlier_ = {};
    if (keyframes_.size() == kKept) keyframes_.erase(keyframes_.begin());
    keyframes_.push_back(keyframe);
  }

 private:
  static constexpr RayCounts kSeenEmpty{0, 8, 0, 0};

  /// Where the lidar is, and the first scan that it took there.
  struct Stand {
    Vec3d position;
    std::uint32_t since;
  };

  /// A hit after a long run of passes is of a different object than the earlier hits.
  static bool has_departed(const Surfel& surfel) {
    constexpr int kPassesToForget = 8;
    return surfel.own.passes_since_hit >= kPassesToForget;
  }

  /// A lidar that stays in one tile never unloads the surfels of snow and walkers, so they are
  /// erased: those that rays have long passed through, and those that it hit from where it still
  /// stands, and has not hit for long.
  void erase_clutter(const PlacedScan& scan, std::uint32_t number) {
    constexpr std::uint32_t kScansPerHit = 32, kRounds = 16;
    const Vec3d& here = scan.map_from_sensor.translation;
    if (!stand_ || norm(here - stand_->position) > scan.tolerance.voxel_m) stand_ = {here, number};
    const auto is_clutter = [&](const Surfel& surfel) {
      return has_departed(surfel) || (surfel.last_scan >= stand_->since &&
                                      number - surfel.last_scan > kScansPerHit * surfel.own.hits &&
                                      weigh_driven(surfel, number).verdict != Verdict::evidence);
    };
    for (SurfelBlock& block : surfels_.blocks()) {
      if (block.unshared == 0 || (KeyHash{}(block.key) + number) % kRounds != 0) continue;
      if (const std::uint64_t slots = slots_where(block, block.unshared, is_clutter))
        block.erase(slots);
    }
    if (number % kRounds == 0)
      surfels_.extract_if([](const SurfelBlock& block) { return block.mask == 0; });
  }

  /// A surfel that may be new also gets its own visit's passes: those around an isolated return,
  /// and those from before its first hit. Where the map could not see, the latter replace the
  /// map's, since what arrives in space that was just seen empty is a change.
  void add_own_passes(const std::vector<Surfel*>& compared, const PlacedScan& scan) const {
    std::vector<Surfel*> surfels;
    for (Surfel* surfel : compared) {
      if (scan.has_only_a_speck(*surfel)) surfel->own.passes += std::min<int>(surfel->samples, 2);
      if (surfel->samples == 1 && may_be_new(*surfel)) surfels.push_back(surfel);
    }
    count_earlier_passes(surfels, scan);
    // Surfels that the map could not see have no shape yet, which is needed to tell a grazing ray
    // from a pass.
    const auto is_settled = [](const Surfel* one) {
      return one->other.any() || one->earlier_passes == 0;
    };
    surfels.erase(std::remove_if(surfels.begin(), surfels.end(), is_settled), surfels.end());
    for (Surfel* surfel : surfels) fit_shape(*surfel, surfels_);
    count_earlier_passes(surfels, scan);
    for (Surfel* surfel : compared) {
      if (surfel->other.any() || surfel->earlier_passes < 2) continue;
      surfel->other.passes = surfel->earlier_passes;
      if (surfel->samples > 1) fit_shape(*surfel, surfels_);
    }
  }

  void count_earlier_passes(const std::vector<Surfel*>& surfels, const PlacedScan& scan) const {
    std::vector<PlacedSurfel> placed = placed_in(scan.lattice, surfels);
    // Glass is clear from behind, so by themselves only passes from the front make a change.
    for (PlacedSurfel& one : placed) one.from_anywhere = one.surfel->other.any();
    const auto counts = earlier_.earlier_counts(placed, scan.tolerance);
    for (std::size_t i = 0; i < surfels.size(); ++i) surfels[i]->earlier_passes = counts[i].passes;
  }

  static void mark(const BlockSlots& some) {
    some.block->for_slots(some.slots, [&](const Surfel& surfel) {
      set_slot(some.block->unshared, surfel.key, may_be_new(surfel));
      set_slot(some.block->suspects, surfel.key,
               any_true(surfel.recoloured, all_true(may_be_new(surfel), surfel.other.any())));
    });
  }

  SurfelGrid surfels_;
  std::vector<Keyframe> keyframes_;
  KeyframeRays earlier_;  // Their rays, for the current scan.
  std::optional<Stand> stand_;
};

}  // namespace changedet
