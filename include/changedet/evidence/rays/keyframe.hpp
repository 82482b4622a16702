// The scans that a visit keeps, so that it can be asked later about a spot where it has no voxel.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "changedet/evidence/rays/placed_view.hpp"

namespace changedet {

inline constexpr int kFieldSectors = 16;

/// Which of 16 sectors, in each of 4 bands of elevation, have returns. Sector 0 begins behind.
inline std::uint64_t field_of(const RangeView& view) {
  constexpr int kBandRows = RangeView::kAllRows / 8;  // About 14 degrees.
  constexpr int kColumnsApart = 3;                    // A sector is 64 wide.
  std::uint64_t field = 0;
  for (int column = 0; column < RangeView::kColumns; column += kColumnsApart) {
    const int sector = column / (RangeView::kColumns / kFieldSectors);
    for (int row = view.first_row(); row < view.end_row(); row += RangeView::kReachRows) {
      const int found = view.above(column, row);
      if (found < 0) continue;
      field |=
          std::uint64_t{1} << (std::clamp(found / kBandRows - 2, 0, 3) * kFieldSectors + sector);
    }
  }
  return field;
}

/// A lidar that has moved by less stands still.
inline constexpr float kStillVoxels = 0.25F;

struct Keyframe {
  Pose pose;
  std::uint64_t field = 0;
  std::shared_ptr<const RangeView> view;

  /// A robot's left lidar does not stand in for its right one, however close they are mounted.
  bool looks_like(const Keyframe& other) const {
    const auto count = [](std::uint64_t bits) { return count_bits(bits); };
    constexpr double kSameWayRad = radians(30), kSharedField = 2.0 / 3;
    return (pose.inverse() * other.pose).angle_rad() < kSameWayRad &&
           count(field & other.field) >= kSharedField * count(other.field);
  }
};

/// Keyframes are spaced by their rays, so a metre of route costs about the same for any lidar. A
/// lidar that stands still keeps a few, since its pattern may not repeat and people walk by.
inline bool adds_to(Span<const Keyframe> kept, const Keyframe& offered, double voxel_size_m) {
  constexpr double kRaysPerVoxelOfRoute = 4000, kWidestSpacingVoxels = 20;
  constexpr std::size_t kRaysWhenStill = 150'000, kMostWhenStill = 24;
  const double spacing_m =
      voxel_size_m * std::clamp(static_cast<double>(offered.view->size()) / kRaysPerVoxelOfRoute,
                                0.5, kWidestSpacingVoxels);
  std::size_t like = 0, rays = 0;
  for (const Keyframe& keyframe : kept) {
    const double apart_m = norm(keyframe.pose.translation - offered.pose.translation);
    if (apart_m >= spacing_m || !keyframe.looks_like(offered)) continue;
    if (apart_m > voxel_size_m / 2) return false;
    ++like;
    rays += keyframe.view->size();
  }
  return offered.field != 0 && like < kMostWhenStill && rays < kRaysWhenStill;
}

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

  /// For each surfel, asks the nearest `most` keyframes until `enough` have had a say. `reached` is
  /// as for `PlacedView::probe`.
  template <class Reached = DoNothing>
  std::vector<RayCounts> count(Span<const PlacedSurfel> surfels, const Tolerance& tolerance,
                               int enough, std::size_t most, const Reached& reached = {}) const {
    std::vector<RayCounts> counts(surfels.size());
    std::vector<float> squared_reach(surfels.size());  // Zero once it has had enough.
    for (std::size_t i = 0; i < surfels.size(); ++i)
      squared_reach[i] = square(range_of_hits_m(*surfels[i].surfel, tolerance.voxel_m));
    std::vector<PlacedSurfel> asked(surfels.size());
    std::vector<std::size_t> index(surfels.size());
    std::size_t open = surfels.size();
    for (std::size_t v = 0; v < std::min(most, views_.size()) && open > 0; ++v) {
      std::size_t count = 0;
      for (std::size_t i = 0; i < surfels.size(); ++i) {
        asked[count] = surfels[i];
        index[count] = i;
        count += static_cast<std::size_t>(squared_norm(views_[v].origin - surfels[i].position) <
                                          squared_reach[i]);
      }
      views_[v].probe(
          {asked.data(), count}, tolerance,
          [&](std::size_t n, RayOutcome outcome) {
            RayCounts& sum = counts[index[n]];
            sum.add(outcome);
            sum.passes_since_hit = 0;  // They are not asked in order of time.
            if (sum.hits + sum.passes < enough) return;
            squared_reach[index[n]] = 0;
            --open;
          },
          [&](std::size_t n) { reached(index[n]); });
    }
    return counts;
  }

  /// Calls `empty(i)` for each spot that they show as empty, which needs no shape.
  template <class Empty>
  void for_each_empty(Span<const Vec3f> positions, const Tolerance& tolerance,
                      const Empty& empty) const {
    Surfel shapeless;
    shapeless.farthest = UINT8_MAX;
    std::vector<PlacedSurfel> spots;
    spots.reserve(positions.size());
    for (const Vec3f& position : positions) spots.push_back({&shapeless, position});
    const std::vector<RayCounts> counts = count(spots, tolerance, 2, kRecent);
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
  static constexpr std::size_t kRecent = 24;
  static constexpr int kEnoughEarlier = 4;  // So that three hits outweigh them.

  std::vector<PlacedView> views_;
};

}  // namespace changedet
