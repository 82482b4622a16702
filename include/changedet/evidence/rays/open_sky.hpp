// A ray into the sky returns nothing, so a scan does not show that it was sent. This infers it.
#pragma once

#include "changedet/evidence/rays/probe.hpp"

namespace changedet {

/// Whether a scan looked at `position`, in its sensor's frame, and got nothing back. A black car
/// gives no returns either, but the ground or a wall shows beyond its top. A lidar that is blind or
/// cropped there has no returns under the spot, or none as high in any other direction.
inline bool is_open_sky(const RangeView& view, const Vec3f& position) {
  constexpr int kColumns = 3, kMarginRows = 6;
  if (view.size() < detail::kUnthinnedRays || view.planar()) return false;
  const Bearing at = RangeView::bearing_of(position);
  const auto row = static_cast<int>(at.row);
  const int skywards = view.leans_down() ? 1 : -1;
  if (position.z * static_cast<float>(skywards) < 0 || row < view.first_row() ||
      row >= view.end_row() || !view.reaches_in_row(row, at.range_m))
    return false;
  bool has_ground = false;
  for (int step = -kColumns; step <= kColumns; ++step) {
    const int column = RangeView::wrapped(static_cast<int>(at.column) + step);
    for (int from = view.first_row(); from < view.end_row();) {
      const int found = view.above(column, from);
      if (found >= 0 && (found - row) * skywards > -kMarginRows) return false;
      has_ground |= found >= 0;
      from = found >= 0 ? found + 1 : from + RangeView::kReachRows;
    }
  }
  return has_ground;
}

}  // namespace changedet
