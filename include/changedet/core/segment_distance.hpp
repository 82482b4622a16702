// The distance from a point to a line segment.
#pragma once

#include <algorithm>

#include "changedet/core/geometry.hpp"

namespace changedet {

inline double squared_distance_to_segment(const Vec3d& point, const Vec3d& a, const Vec3d& b) {
  const Vec3d edge = b - a, offset = point - a;
  const double along = a == b ? 0 : std::clamp(dot(offset, edge) / dot(edge, edge), 0.0, 1.0);
  return squared_norm(offset - edge * along);
}

}  // namespace changedet
