// Medians and even samples, which are robust to outliers and missing returns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "changedet/core/geometry.hpp"

namespace changedet::io {

/// Of `measure(item)`. Zero if there are no items.
template <class Range, class Measure>
double median_of(const Range& items, const Measure& measure) {
  std::vector<double> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(measure(item));
  if (values.empty()) return 0;
  const auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

inline double median(const std::vector<double>& values) {
  return median_of(values, [](double value) { return value; });
}

inline Vec3d median(const std::vector<Vec3d>& points) {
  const auto along = [&](double Vec3d::*axis) {
    return median_of(points, [axis](const Vec3d& p) { return p.*axis; });
  };
  return {along(&Vec3d::x), along(&Vec3d::y), along(&Vec3d::z)};
}

inline double median_distance(const std::vector<Vec3d>& points, const Vec3d& from) {
  return median_of(points, [&](const Vec3d& p) { return norm(p - from); });
}

/// Up to `most` rising indices below `count`. They keep no stride, which could fall on one beam.
inline std::vector<std::size_t> sample_indices(std::size_t count, std::size_t most) {
  constexpr double kGolden = 0.6180339887498949;
  std::vector<std::size_t> indices(std::min(count, most));
  double turn = 0;
  for (std::size_t i = 0, first = 0; i < indices.size(); ++i) {
    const std::size_t end = (i + 1) * count / indices.size();
    indices[i] = first + static_cast<std::size_t>(turn * static_cast<double>(end - first));
    first = end;
    turn += turn < 1 - kGolden ? kGolden : kGolden - 1;
  }
  return indices;
}

}  // namespace changedet::io
