// The scans that a visit keeps, so that it can be asked later about a spot where it has no voxel.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "changedet/core/pose.hpp"
#include "changedet/core/random.hpp"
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

  /// Keyframes of lidars that face different ways do not replace each other, however close they
  /// are.
  bool looks_like(const Keyframe& other) const {
    const auto count = [](std::uint64_t bits) { return count_bits(bits); };
    constexpr double kSameWayRad = radians(30), kSharedField = 2.0 / 3;
    return (pose.inverse() * other.pose).angle_rad() < kSameWayRad &&
           count(field & other.field) >= kSharedField * count(other.field);
  }
};

namespace detail {

/// Spots in the space that a view's rays went through, in its sensor's frame.
inline std::vector<Vec3f> sample_free_space(const RangeView& view) {
  constexpr std::size_t kSpots = 96, kMostDraws = 2000;
  Random random(0);
  std::vector<Vec3f> spots;
  for (std::size_t draw = 0; draw < kMostDraws && spots.size() < kSpots; ++draw) {
    const auto column = static_cast<int>(random.below(RangeView::kColumns));
    const int row =
        view.above(column, view.first_row() +
                               static_cast<int>(random.below(view.end_row() - view.first_row())));
    if (row < 0) continue;
    // The root spreads them evenly through the volume.
    const float range_m = std::min(view.range_at(column, row), view.reach_m()) *
                          static_cast<float>(std::cbrt(random.uniform()));
    spots.push_back(RangeView::direction_of(column, row) * range_m);
  }
  return spots;
}

/// Whether a ray of `view` comes within `radius_m` of a spot in its sensor's frame.
inline bool has_ray_near(const RangeView& view, const Vec3f& spot, float radius_m) {
  const Bearing at = RangeView::bearing_of(spot);
  const float radius_rad = radius_m / std::max(at.range_m, radius_m);
  const int row = std::clamp(static_cast<int>(at.row), view.first_row(), view.end_row());
  const int columns =
      std::min(static_cast<int>(radius_rad / RangeView::kColumnRad), RangeView::kReachColumns);
  for (int step = -columns; step <= columns; ++step) {
    const int column = RangeView::wrapped(static_cast<int>(at.column) + step);
    for (const int found : {view.above(column, row), view.below(column, row)}) {
      if (found >= 0 &&
          std::abs(static_cast<float>(found) + 0.5F - at.row) * RangeView::kRowRad < radius_rad &&
          view.range_at(column, found) > at.range_m - radius_m)
        return true;
    }
  }
  return false;
}

/// Of `spots`, the share that too few of `kept` show as free to prove that a thing there is new.
inline double share_added(const std::vector<Vec3f>& spots, const std::vector<const Keyframe*>& kept,
                          const Keyframe& offered, float voxel_m) {
  constexpr int kWitnesses = 4;
  constexpr float kNearVoxels = 2;
  std::vector<int> witnesses(spots.size());
  for (const Keyframe* keyframe : kept) {
    const Posef kept_from_offered = (keyframe->pose.inverse() * offered.pose).cast<float>();
    for (std::size_t i = 0; i < spots.size(); ++i) {
      if (witnesses[i] < kWitnesses &&
          has_ray_near(*keyframe->view, kept_from_offered * spots[i], kNearVoxels * voxel_m))
        ++witnesses[i];
    }
  }
  const auto added = std::count_if(witnesses.begin(), witnesses.end(),
                                   [](int count) { return count < kWitnesses; });
  return static_cast<double>(added) / static_cast<double>(std::max<std::size_t>(spots.size(), 1));
}

}  // namespace detail

/// A keyframe is kept for the space that it adds, and at least every few metres. So neither a
/// sensor's pixels nor its speed set their number. A lidar that has not moved at all keeps a few,
/// since its pattern may not repeat and people walk by.
inline bool adds_to(Span<const Keyframe> kept, const Keyframe& offered, double voxel_size_m) {
  constexpr double kWidestSpacingVoxels = 12, kLeastAdded = 0.3, kLeastParallax = 0.1;
  constexpr std::size_t kRaysWhenStill = 150'000, kMostWhenStill = 24;
  if (offered.field == 0) return false;
  const double spacing_m = kWidestSpacingVoxels * voxel_size_m;
  std::vector<const Keyframe*> near;
  double nearest_m = Box::kHuge, farthest_m = 0;
  std::size_t rays = 0;
  for (const Keyframe& keyframe : kept) {
    const double apart_m = norm(keyframe.pose.translation - offered.pose.translation);
    if (apart_m > 3 * spacing_m || !keyframe.looks_like(offered)) continue;
    near.push_back(&keyframe);
    nearest_m = std::min(nearest_m, apart_m);
    farthest_m = std::max(farthest_m, apart_m);
    rays += keyframe.view->size();
  }
  if (nearest_m >= spacing_m) return true;
  if (farthest_m <= voxel_size_m / 2) return near.size() < kMostWhenStill && rays < kRaysWhenStill;
  const std::vector<Vec3f> spots = detail::sample_free_space(*offered.view);
  double range_m = 0;
  for (const Vec3f& spot : spots) range_m += norm(spot) / static_cast<double>(spots.size());
  return nearest_m > kLeastParallax * range_m &&
         detail::share_added(spots, near, offered, static_cast<float>(voxel_size_m)) > kLeastAdded;
}

}  // namespace changedet
