// The scans that a visit keeps, so that it can be asked later about a spot where it has no voxel.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <memory>
#include <vector>

#include "changedet/evidence/probe.hpp"

namespace changedet {

inline constexpr int kFieldSectors = 16;

/// Which of 16 sectors, in each of 4 bands of elevation, have returns. Sector 0 begins behind.
inline std::uint64_t field_of(const RangeView& view) {
  constexpr int kBandRows = RangeView::kAllRows / 8;  // About 14 degrees.
  std::uint64_t field = 0;
  for (int column = 0; column < RangeView::kColumns; column += 3) {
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

struct Keyframe {
  Pose pose;
  std::uint64_t field = 0;
  std::shared_ptr<const RangeView> view;

  /// A robot's left lidar does not stand in for its right one, however close they are mounted.
  bool looks_like(const Keyframe& other) const {
    const auto count = [](std::uint64_t bits) { return std::bitset<64>(bits).count(); };
    return (pose.inverse() * other.pose).angle_rad() < radians(30) &&
           3 * count(field & other.field) >= 2 * count(other.field);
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

  /// Asks the nearest `most` keyframes, until `enough` have had a say.
  RayCounts count(const Surfel& surfel, const Vec3f& position, const Tolerance& tolerance,
                  int enough, std::size_t most = SIZE_MAX) const {
    RayCounts counts;
    for (std::size_t i = 0;
         i < std::min(most, views_.size()) && counts.hits + counts.passes < enough; ++i) {
      if (is_in_range_of_hits(surfel, norm(views_[i].origin - position), tolerance.voxel_m))
        counts.add(views_[i].probe(surfel, position, tolerance));
    }
    counts.passes_since_hit = 0;  // They were not asked in order of time.
    return counts;
  }

  /// Whether they show a spot as empty, which needs no shape.
  bool show_empty(const Vec3f& position, const Tolerance& tolerance) const {
    Surfel spot;
    spot.farthest = UINT8_MAX;
    const RayCounts counts = count(spot, position, tolerance, 2, kRecent);
    return counts.hits == 0 && counts.any();
  }

  /// The passes through a new surfel before its own visit first hit it.
  std::uint8_t earlier_passes(const Surfel& surfel, const Vec3f& position,
                              const Tolerance& tolerance) const {
    return count(surfel, position, tolerance, kEnoughEarlier, kRecent).passes;
  }

 private:
  static constexpr std::size_t kRecent = 24;
  static constexpr int kEnoughEarlier = 4;  // So that three hits outweigh them.

  std::vector<PlacedView> views_;
};

}  // namespace changedet
