// The hot loops, in the widest vectors that the CPU has. An answer depends only on its own inputs,
// so callers may split a batch among threads as they like.
#pragma once

#include <array>
#include <cstddef>

#include "changedet/core/pose.hpp"
#include "changedet/core/span.hpp"
#include "changedet/segment/rbf_svm.hpp"

namespace changedet::kernels {

/// `out[i] = pose * points[i]`. The two may be the same array.
void transform_points(const Posef& pose, Span<const Vec3f> points, Span<Vec3f> out);

/// `out[i] = svm.decision(row i of queries)`.
void svm_decisions(const RbfSvm& svm, const float* queries, Span<float> out);

/// The sum of exp(-rate |sample - row|^2) over `count` rows, each as long as `sample`.
float kernel_sum(Span<const float> sample, const float* rows, std::size_t count, float rate);

/// The same over a contiguous range of arrays.
template <std::size_t N, class Samples>
float kernel_sum(const std::array<float, N>& sample, const Samples& others, float rate) {
  static_assert(sizeof(*std::data(others)) == N * sizeof(float));
  return kernel_sum(sample, reinterpret_cast<const float*>(std::data(others)), std::size(others),
                    rate);
}

}  // namespace changedet::kernels
