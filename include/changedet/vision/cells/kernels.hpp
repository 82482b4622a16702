// The inner loops in which the cells model spends its time, as a policy that vector code can
// replace.
#pragma once

#include <algorithm>
#include <cstddef>

#include "changedet/core/span.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet::cells {

struct PlainKernels {
  /// sums[i] += weights[k] * values[i + k * step], over all k. The sums overlap neither input.
  static void correlate(const float* values, std::ptrdiff_t step, Span<const float> weights,
                        Span<float> sums) {
    for (const float weight : weights) {
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * values[i];
      values += step;
    }
  }

  /// The matrix product. Columns of `left` beyond the height of `right` are left out.
  static void multiply(const FloatImage& left, const FloatImage& right, FloatImage& product) {
    std::fill(product.values.begin(), product.values.end(), 0.0F);
    for (int y = 0; y < left.height; ++y) {
      correlate(right.row(0), right.width, {left.row(y), static_cast<std::size_t>(right.height)},
                {product.row(y), static_cast<std::size_t>(right.width)});
    }
  }

  /// Lowers each of `least` to values[i]. Returns the least of those values and `start`.
  static float lower(const float* values, Span<float> least, float start) {
    for (std::size_t i = 0; i < least.size(); ++i) {
      least[i] = std::min(least[i], values[i]);
      start = std::min(start, values[i]);
    }
    return start;
  }
};

}  // namespace changedet::cells
