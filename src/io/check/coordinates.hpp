// Signs, in the numbers themselves, that coordinates were rounded or are not metres.
#pragma once

#include <optional>
#include <vector>

#include "io/clouds/cloud.hpp"

namespace changedet::io {

/// Throws if coordinates far from the origin were rounded to steps that would show as changes.
void require_precise(const Cloud& cloud);

/// Throws if a merged cloud is plainly in another unit.
void require_metres(const Cloud& cloud);

struct Rounding {
  double step_m = 0;
  bool certain = false;  ///< The route staggers. Otherwise it may just be drawn on a grid.
};

/// Whether a route far from the origin has a coordinate that moves only in coarse steps.
std::optional<Rounding> find_rounding(const std::vector<Vec3d>& route);

}  // namespace changedet::io
