// The ground that a change covers.
#pragma once

#include "changedet/core/results.hpp"

namespace changedet {

/// A lidar change's footprint, or its box's rectangle if it has none. Empty for a camera change.
inline Polygon::Ring footprint_or_box(const Change& change) {
  if (change.sensor != Sensor::lidar || !change.footprint.empty()) return change.footprint;
  const auto& [low, high] = change.box;
  return {{low.x, low.y}, {high.x, low.y}, {high.x, high.y}, {low.x, high.y}};
}

}  // namespace changedet
