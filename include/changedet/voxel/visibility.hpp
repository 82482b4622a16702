// What one scan's rays say about a point in space: the nearest ray in each of the four quadrants
// around it must end beyond it (Underwood et al., ICRA 2013), which needs no beam model.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "changedet/voxel/range_view.hpp"

namespace changedet {

enum class Sight {
  unseen,   ///< Hidden, or outside the field of view.
  touched,  ///< A ray ended here.
  open,     ///< Nothing stopped the rays around it, but some had no return: sky, glass or black.
  pierced,  ///< A ray passed close by, though a neighbour stopped short.
  bridged,  ///< Rays passed on all sides, but far enough off to miss something thin.
  clear,    ///< Rays passed on all sides, one of them close by.
};

namespace detail {

struct Ray {
  static constexpr float kNone = 1e9F;
  float squared_miss_rad = kNone;
  int column = 0, row = 0;
  bool found() const { return squared_miss_rad < kNone; }
};

struct RayPair {
  Ray above, below;
};

/// The nearest rays above and below, in three columns from `first` on.
inline RayPair nearest_rays(const RangeView& view, const Bearing& bearing, int first, int step) {
  const int split = static_cast<int>(bearing.row + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
  RayPair pair;
  for (int at = first; at != first + 3 * step; at += step) {
    const int column = RangeView::wrapped(at);
    const float across =
        square((static_cast<float>(at) + 0.5F - bearing.column) * RangeView::kColumnRad);
    if (across > std::max(pair.above.squared_miss_rad, pair.below.squared_miss_rad)) break;
    const auto offer = [&](Ray& best, int row) {
      const float miss =
          across + square((static_cast<float>(row) + 0.5F - bearing.row) * RangeView::kRowRad);
      if (row >= 0 && miss < best.squared_miss_rad) best = {miss, column, row};
    };
    offer(pair.above, view.above(column, split));
    offer(pair.below, view.below(column, split));
  }
  return pair;
}

inline std::array<Ray, 4> surrounding_rays(const RangeView& view, const Bearing& bearing) {
  const int left_column = static_cast<int>(bearing.column - 0.5F);
  const RayPair left = nearest_rays(view, bearing, left_column, -1);
  const RayPair right = nearest_rays(view, bearing, left_column + 1, +1);
  return {left.above, left.below, right.above, right.below};
}

}  // namespace detail

/// How far beyond a point a ray must end to have passed it. It allows for noise and misalignment.
inline float clearance_m(float range_m) { return 0.17F + 0.005F * range_m; }

inline Sight look(const RangeView& view, const Bearing& bearing) {
  constexpr float kCloseM = 0.08F, kTouchM = 0.15F;
  if (!view.covers(static_cast<int>(bearing.row))) return Sight::unseen;

  const float margin = clearance_m(bearing.range_m);
  int found = 0, passed = 0;
  float miss_rad = detail::Ray::kNone, overshoot = 0;
  for (const detail::Ray& ray : detail::surrounding_rays(view, bearing)) {
    if (!ray.found()) continue;
    const float beyond = view.range_at(ray.column, ray.row) - bearing.range_m;
    ++found;
    passed += static_cast<int>(beyond > margin);
    if (ray.squared_miss_rad < miss_rad) {
      miss_rad = ray.squared_miss_rad;
      overshoot = beyond;
    }
  }

  const float miss_m = std::sqrt(miss_rad) * bearing.range_m;
  if (passed == 4) return miss_m < kCloseM ? Sight::clear : Sight::bridged;
  if (overshoot > margin && miss_m < kCloseM) return Sight::pierced;
  if (std::abs(overshoot) <= margin && miss_m < kTouchM) return Sight::touched;
  const bool in_view = view.column_used(RangeView::wrapped(static_cast<int>(bearing.column)));
  return passed == found && in_view ? Sight::open : Sight::unseen;
}

/// The share of the rays around a return of `view` that end with it: all on a wall, half on a pole,
/// and only its own for a raindrop or a mote of dust.
inline float solidity(const RangeView& view, const Bearing& bearing) {
  if (!view.covers(static_cast<int>(bearing.row))) return 0;
  float ending = 0;
  for (const detail::Ray& ray : detail::surrounding_rays(view, bearing)) {
    if (!ray.found()) continue;
    const float beyond = view.range_at(ray.column, ray.row) - bearing.range_m;
    ending += static_cast<float>(std::abs(beyond) <
                                 clearance_m(bearing.range_m) + RangeView::kRangeStepM);
  }
  return ending / 4;
}

/// A cheap first test that rules out most of a scene: false if a ray of the point's own column,
/// the nearest one, stops at or before it.
inline bool may_see_past(const RangeView& view, const Bearing& bearing) {
  const int row = static_cast<int>(bearing.row);
  if (!view.covers(row)) return false;
  const int column = RangeView::wrapped(static_cast<int>(bearing.column));
  const int above = view.above(column, row), below = view.below(column, row);
  const int nearest = below < 0 || (above >= 0 && above - row <= row - below) ? above : below;
  return nearest < 0 ||
         view.range_at(column, nearest) > bearing.range_m + clearance_m(bearing.range_m);
}

/// Tallies several views of one point.
class Sightings {
 public:
  void add(Sight sight) { ++counts_[static_cast<int>(sight)]; }
  int count(Sight sight) const { return counts_[static_cast<int>(sight)]; }

  /// How sure the views are that the point's place was empty, from 0 to 1.
  float emptiness() const {
    const auto n = [&](Sight sight) { return static_cast<float>(count(sight)); };
    const float votes = n(Sight::clear) + 0.5F * n(Sight::pierced) +
                        std::min(0.4F * n(Sight::bridged), 0.6F) +
                        std::min(0.15F * n(Sight::open), 0.3F);
    return votes == 0 ? 0 : std::min(votes, 1.0F) * votes / (votes + 2 * n(Sight::touched));
  }

 private:
  int counts_[6] = {};
};

}  // namespace changedet
