// A few points with each coordinate in an array of its own, so that a loop over them is vectorised.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "changedet/core/geometry.hpp"

namespace changedet {

struct PointBatch {
  static constexpr std::size_t kMost = 128;
  template <class T>
  using Array = std::array<T, kMost>;

  Array<float> x, y, z;

  Vec3f operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }
  void set(std::size_t i, Vec3f point) {
    x[i] = point.x;
    y[i] = point.y;
    z[i] = point.z;
  }
};

/// Calls `visit(first, count, batch)` for each run of the points from `begin` to `end`.
template <class Visit>
void for_each_batch(const Vec3f* points, std::size_t begin, std::size_t end, const Visit& visit) {
  PointBatch batch;
  for (std::size_t first = begin; first < end; first += PointBatch::kMost) {
    const std::size_t count = std::min(PointBatch::kMost, end - first);
    for (std::size_t i = 0; i < count; ++i) batch.set(i, points[first + i]);
    visit(first, count, batch);
  }
}

}  // namespace changedet
