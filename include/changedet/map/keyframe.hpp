// The scans that a visit keeps, so that it can be asked later about a spot where it has no voxel.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "changedet/core/pose.hpp"
#include "changedet/map/range_view.hpp"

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

}  // namespace changedet
