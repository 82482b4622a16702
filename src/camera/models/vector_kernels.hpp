// The inner loops of `cells` and `learned`, in the widest vectors that the processor has.
#pragma once

#include <cstddef>

#include "changedet/core/span.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet::camera {

/// Computes what `cells::PlainKernels` does.
struct VectorKernels {
  static void correlate(const float* values, std::ptrdiff_t step, Span<const float> weights,
                        Span<float> sums);
  static void multiply(const FloatImage& left, const FloatImage& right, FloatImage& product);
  static float lower(const float* values, Span<float> least, float start);
};

}  // namespace changedet::camera
