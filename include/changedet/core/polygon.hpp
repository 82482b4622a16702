// An outline in the map's x and y, at any height.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "changedet/core/geometry.hpp"

namespace changedet {

struct Polygon {
  using Ring = std::vector<std::array<double, 2>>;

  std::vector<Ring> rings;  ///< The outline, and then its holes. Each closes by itself.

  bool contains(const Vec3d& point) const {
    bool inside = false;
    for (const Ring& ring : rings) {
      for (std::size_t i = 0, before = ring.size() - 1; i < ring.size(); before = i++) {
        const auto [ax, ay] = ring[before];
        const auto [bx, by] = ring[i];
        if ((ay > point.y) == (by > point.y)) continue;
        if (point.x - ax < (bx - ax) * (point.y - ay) / (by - ay)) inside = !inside;
      }
    }
    return inside;
  }

  Box bounds() const {
    constexpr double kAnyHeightM = 1e8;
    Box box;
    for (const Ring& ring : rings) {
      for (const auto& [x, y] : ring) box.extend({x, y, 0});
    }
    box.min.z = -kAnyHeightM;
    box.max.z = kAnyHeightM;
    return box;
  }
};

}  // namespace changedet
