// What a later drive has counted so far: its own surfels, and its hits and passes on the map's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "changedet/evidence/body.hpp"
#include "changedet/evidence/map_counts.hpp"
#include "changedet/evidence/missing_hits.hpp"
#include "changedet/novelty/alteration.hpp"

namespace changedet {

/// Whether the map, by its counts, may lack one of the drive's surfels.
inline bool may_be_new(const Surfel& surfel) {
  return !is_shared(surfel.other, static_cast<float>(surfel.other.passes + surfel.other.brackets));
}

/// Adds a scan's hits and passes to the map's surfels.
inline void count_on_map(const PlacedScan& scan, std::uint32_t number, bool is_repeat,
                         SurfelGrid& map, const Parallel& parallel) {
  for_each_visible(map, scan, parallel, [&](SurfelBlock& block) {
    block.watched = false;
    for (Surfel& surfel : block.surfels) {
      if (!surfel.own.solid() || is_settled(surfel, surfel.other, 2, number)) continue;
      const RayOutcome outcome = scan.outcome(surfel);
      // The same ray, sent again and again, says no more than it did the second time.
      const bool is_echo = is_repeat && outcome != RayOutcome::hit && surfel.other.hits == 0 &&
                           surfel.other.passes + surfel.other.brackets >= 2;
      if (!is_echo) surfel.other.add(outcome);
      if (outcome != RayOutcome::none) surfel.last_scan = number;
      block.watched |= (surfel.other.passes | surfel.other.brackets) != 0;
    }
  });
}

class Drive {
 public:
  const SurfelGrid& surfels() const { return surfels_; }
  SurfelGrid& surfels() { return surfels_; }

  /// Adds a scan's voxels, and its passes through earlier ones. Returns the surfels that are due to
  /// be compared with the map.
  std::vector<Surfel*> add(const PlacedScan& scan, std::uint32_t number, BodyMask& body,
                           const Parallel& parallel) {
    const float per_voxel = 1 / scan.tolerance.voxel_m;
    earlier_ = KeyframeRays(keyframes_, scan.lattice);
    body.learn(scan, earlier_);
    forget_departed(scan);
    std::vector<Surfel*> due = add_samples(surfels_, scan, number, [&](std::size_t i) {
      return body.contains(scan.rays.sensor_from_local *
                           scan.lattice.position(scan.voxels.key(i), scan.voxels.voxels[i]) *
                           per_voxel);
    });
    path_.advance(scan, surfels_);
    parallel.for_each(surfels_.blocks().size(), 512, [&](std::size_t i) {
      SurfelBlock& block = surfels_.blocks()[i];
      if (!block.watched || !scan.may_see(block)) return;
      for (Surfel& surfel : block.surfels) {
        if (surfel.last_scan == number || !may_be_new(surfel)) continue;
        const RayOutcome outcome = scan.own_outcome(surfel);
        surfel.own.add(outcome == RayOutcome::hit && scan.has_only_a_speck(surfel)
                           ? RayOutcome::pass
                           : outcome);
      }
    });
    return due;
  }

  /// Sets the map's counts on each of `due`: those of the map's surfel that it touches, or else
  /// those of the map's keyframes. Without `use_rays`, whatever the map lacks counts as seen empty.
  void compare(const std::vector<Surfel*>& due, const PlacedScan& scan, const LocalMap& map,
               bool use_rays, const Parallel& parallel) {
    const std::vector<Keyframe> keyframes = map.keyframes_near(scan.map_from_sensor.translation);
    const KeyframeRays map_rays(keyframes, scan.lattice);
    parallel.for_each(due.size(), 256, [&](std::size_t i) {
      Surfel& surfel = *due[i];
      const Vec3f position = position_in(scan.lattice, surfel);
      const float range_m =
          (static_cast<float>(surfel.nearest) - 0.5F) * Surfel::kRangeStep * scan.tolerance.voxel_m;
      const Surfel* touched =
          touched_surfel(map.surfels(), scan.lattice, position, range_m, scan.tolerance);
      surfel.other = touched != nullptr ? touched->own : RayCounts{};
      surfel.recoloured = touched != nullptr && has_other_hue(surfel, map.surfels());
      if (!may_be_new(surfel)) return;
      fit_shape(surfel, surfels_);
      if (scan.has_only_a_speck(surfel)) surfel.own.passes += std::min<int>(surfel.samples, 2);
      if (touched == nullptr)
        surfel.other =
            use_rays ? count_by_rays(surfel, map, map_rays, scan.lattice, range_m, scan.tolerance)
                     : kSeenEmpty;
      if (surfel.samples == 1 && surfel.other.any() && may_be_new(surfel))
        surfel.earlier_passes = earlier_.earlier_passes(surfel, position, scan.tolerance);
    });
    for (const Surfel* surfel : due) {
      if (may_be_new(*surfel) || surfel->recoloured) surfels_.block_at(surfel->key)->watched = true;
    }
  }

  /// Whether a scan sends much the same rays as one that was kept: its lidar stands still, and has
  /// a pattern that repeats.
  bool repeats(const PlacedScan& scan) const {
    return std::any_of(keyframes_.begin(), keyframes_.end(), [&](const Keyframe& kept) {
      const Pose step = kept.pose.inverse() * scan.map_from_sensor;
      return norm(step.translation) < scan.tolerance.voxel_m / 4 &&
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

  static constexpr RayCounts kSeenEmpty{0, 8, 0, 0};

 private:
  /// A hit where rays have long passed is of something else than the hits before them.
  void forget_departed(const PlacedScan& scan) {
    constexpr int kPassesToForget = 8;
    for (std::size_t i = 0; i < scan.voxels.size(); ++i) {
      Surfel* surfel = surfels_.find(scan.voxels.key(i));
      if (surfel == nullptr || surfel->own.passes_since_hit < kPassesToForget) continue;
      surfel->own = {};
      surfel->samples = 0;
    }
  }

  SurfelGrid surfels_;
  std::vector<Keyframe> keyframes_;
  KeyframeRays earlier_;  // Those, for the scan in hand.
  SensorPath path_;
};

}  // namespace changedet
