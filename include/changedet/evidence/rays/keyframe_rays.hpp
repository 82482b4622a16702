// Counts the hits and passes of a visit's keyframes on a list of surfels.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/evidence/rays/open_sky.hpp"
#include "changedet/evidence/rays/placed_view.hpp"
#include "changedet/map/keyframe.hpp"

namespace changedet {

/// Keyframes in the frame of one lattice, nearest to its anchor first. It borrows their views.
class KeyframeRays {
 public:
  KeyframeRays() = default;
  KeyframeRays(Span<const Keyframe> keyframes, const Lattice& lattice) {
    for (const Keyframe& keyframe : keyframes)
      views_.emplace_back(*keyframe.view, lattice.to_local(keyframe.pose));
    std::stable_sort(views_.begin(), views_.end(), [](const PlacedView& a, const PlacedView& b) {
      return squared_norm(a.origin) < squared_norm(b.origin);
    });
  }

  bool empty() const { return views_.empty(); }

  /// For each surfel, probes the nearest `most` keyframes until `enough` have given an outcome.
  /// `reached` is as for `PlacedView::probe`.
  template <class Reached = DoNothing>
  std::vector<RayCounts> count(Span<const PlacedSurfel> surfels, const Tolerance& tolerance,
                               int enough, std::size_t most, const Reached& reached = {}) const {
    std::vector<RayCounts> counts(surfels.size());
    constexpr std::size_t kBatch = detail::ProbeBatch::kMost;
    for (std::size_t begin = 0; begin < surfels.size(); begin += kBatch) {
      detail::ProbeBatch batch({&surfels[begin], std::min(kBatch, surfels.size() - begin)},
                               tolerance);
      count_batch(batch, enough, most, &counts[begin], [&](std::size_t i) { reached(begin + i); });
    }
    return counts;
  }

  /// For spots that have no shape.
  std::vector<RayCounts> counts_at(Span<const Vec3f> positions, const Tolerance& tolerance,
                                   int enough) const {
    Surfel shapeless;
    shapeless.farthest = UINT8_MAX;
    std::vector<PlacedSurfel> spots;
    spots.reserve(positions.size());
    for (const Vec3f& position : positions) spots.push_back({&shapeless, position});
    return count(spots, tolerance, enough, kRecent);
  }

  /// How many of those near a spot looked at it and got nothing back.
  int count_open_sky(const Vec3f& position, int enough) const {
    constexpr float kCloseByM = 12;  // From there even a dark thing gives some returns.
    int count = 0;
    for (auto view = views_.begin(); view != views_.end() && count < enough; ++view) {
      if (squared_norm(view->origin - position) < square(kCloseByM))
        count += static_cast<int>(is_open_sky(*view->view, view->sensor_from_local * position));
    }
    return count;
  }

  /// Calls `empty(i)` for each spot that they show as empty.
  template <class Empty>
  void for_each_empty(Span<const Vec3f> positions, const Tolerance& tolerance,
                      const Empty& empty) const {
    const std::vector<RayCounts> counts = counts_at(positions, tolerance, 2);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i].hits == 0 && counts[i].any()) empty(i);
    }
  }

  /// Of new surfels: their own visit's counts before it first hit them.
  std::vector<RayCounts> earlier_counts(Span<const PlacedSurfel> surfels,
                                        const Tolerance& tolerance) const {
    return count(surfels, tolerance, kEnoughEarlier, kRecent);
  }

 private:
  static constexpr float kInnerShare = 0.95F;
  static constexpr std::size_t kRecent = 24;
  static constexpr int kEnoughEarlier = 4;  // So that three hits outweigh them.

  template <class Reached>
  void count_batch(detail::ProbeBatch& batch, int enough, std::size_t most, RayCounts* counts,
                   const Reached& reached) const {
    std::size_t open = batch.surfels().size();
    for (std::size_t i = 0; i < open; ++i)
      batch.limit(i, range_of_hits_m(*batch.surfels()[i].surfel, batch.tolerance().voxel_m));
    const auto add = [&](std::size_t i, RayOutcome outcome) {
      counts[i].add(outcome);
      counts[i].passes_since_hit = 0;  // They are not asked in order of time.
      if (counts[i].hits + counts[i].passes < enough) return;
      batch.limit(i, 0);
      --open;
    };
    // At the edge of its range a scan mapped only part of each thing.
    for (std::size_t v = 0; v < std::min(most, views_.size()) && open > 0; ++v)
      views_[v].probe(batch, kInnerShare * views_[v].view->reach_m(), add, reached);
  }

  std::vector<PlacedView> views_;
};

}  // namespace changedet
