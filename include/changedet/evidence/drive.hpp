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

  /// A surfel that is due to be compared with the map, and that the map may lack.
  struct Unshared {
    SurfelBlock* block;
    Surfel* surfel;
    bool is_touching;  ///< It has the counts of one of the map's surfels.
  };

  /// Adds a scan's voxels. Each of its blocks is looked up once in each visit, and that serves for
  /// the map's direct hits too, and for giving a surfel the counts of the map's that it touches.
  std::vector<Unshared> add_returns(const MapCounter& counter, double time_s, CarriedSpace& carried,
                                    SurfelGrid& map, const MapCounts& map_counts,
                                    const Parallel& parallel) {
    const PlacedScan& scan = counter.scan;
    erase_clutter(scan, counter.number);
    earlier_ = KeyframeRays(keyframes_, scan.lattice);
    std::vector<BlockSlots> own, mapped;
    parallel.all(
        [&] {
          carried.update(scan, time_s, earlier_, surfels_);
          own = make_blocks_for(scan, surfels_);
        },
        [&] { mapped = find_blocks_for(scan, map); });
    return parallel.gather_chunks<Unshared>(
        own.size(), 128, [&](std::size_t begin, std::size_t end, std::vector<Unshared>& out) {
          for (std::size_t i = begin; i < end; ++i) {
            prefetch_ahead({own.data(), end}, i);
            prefetch_ahead({mapped.data(), end}, i);
            const ScanVoxels::Block& returns = scan.voxels.sums.blocks()[i];
            const std::uint64_t due = add_block(*own[i].block, returns, carried, scan,
                                                counter.number, forget_if_departed);
            if (mapped[i].block != nullptr) counter.count_direct_hits(*mapped[i].block, returns);
            match({own[i].block, due}, mapped[i].block, map, map_counts, out);
          }
        });
  }

  /// Adds the scan's passes through earlier surfels, and then asks the map's keyframes about those
  /// of `unshared` that touch nothing. Without `use_rays`, those count as seen empty.
  void add_rays(const DriveCounter& counter, const std::vector<Unshared>& unshared,
                const MapCounts& map_counts, bool use_rays, const Parallel& parallel) {
    count_scan(surfels_, counter.scan, counter, parallel);
    const auto ask = [&](std::size_t begin, std::size_t end) {
      ask_keyframes({&unshared[begin], end - begin}, counter.scan, map_counts, use_rays);
    };
    parallel.for_chunks(unshared.size(), PointBatch::kMost, ask);
    for (const Unshared& one : unshared) mark(*one.block, *one.surfel);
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

  /// Keeps a scan's rays if they add to those of the last few.
  void remember(const Keyframe& keyframe, float voxel_m) {
    constexpr std::size_t kKept = 16;
    if (!adds_to(keyframes_, keyframe, voxel_m)) return;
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
      const std::uint64_t slots = slots_where(block, block.unshared, is_clutter);
      if (slots == 0) continue;
      block.erase(slots);
      block.touched.set(number);
    }
    if (number % kRounds == 0)
      surfels_.extract_if([](const SurfelBlock& block) { return block.mask == 0; });
  }

  void ask_keyframes(Span<const Unshared> unshared, const PlacedScan& scan,
                     const MapCounts& map_counts, bool use_rays) const {
    const auto fit = [&](Surfel& surfel) { fit_shape(surfel, surfels_); };
    std::vector<Surfel*> all, untouched;
    for (const Unshared& one : unshared) {
      all.push_back(one.surfel);
      if (use_rays && !one.is_touching) {
        untouched.push_back(one.surfel);
      } else {
        fit(*one.surfel);
      }
    }
    map_counts.count_by_rays(untouched, fit);
    add_own_passes(all, scan);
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

  static void forget_if_departed(Surfel& surfel) {
    if (has_departed(surfel)) surfel.forget();
  }

  /// `mapped` is the map's block at the place of those that are `due`.
  static void match(const BlockSlots& due, const SurfelBlock* mapped, const SurfelGrid& map,
                    const MapCounts& map_counts, std::vector<Unshared>& unshared) {
    for_each_slot(due.slots, [&](int slot) {
      Surfel& surfel = due.block->at(slot);
      const Surfel* touched = map_counts.touched_by(surfel, mapped);
      surfel.other = touched != nullptr ? touched->own : kSeenEmpty;
      surfel.recoloured = touched != nullptr && has_other_hue(surfel, *touched, map);
      if (may_be_new(surfel)) return unshared.push_back({due.block, &surfel, touched != nullptr});
      mark(*due.block, surfel);
    });
  }

  static void mark(SurfelBlock& block, const Surfel& surfel) {
    set_slot(block.unshared, surfel.key, may_be_new(surfel));
    set_slot(block.suspects, surfel.key,
             any_true(surfel.recoloured, all_true(may_be_new(surfel), surfel.other.any())));
  }

  SurfelGrid surfels_;
  std::vector<Keyframe> keyframes_;
  KeyframeRays earlier_;  // Their rays, for the current scan.
  std::optional<Stand> stand_;
};

}  // namespace changedet
