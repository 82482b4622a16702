// A trained SVM with the RBF kernel: f(z) = bias + sum of w_i exp(-gamma |z - s_i|^2).
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "changedet/core/geometry.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

struct RbfSvm {
  std::size_t dimension = 0;
  float gamma = 1;
  float bias = 0;
  std::vector<float> support;  ///< One row of `dimension` values for each weight.
  std::vector<float> weights;

  float decision(Span<const float> z) const {
    double sum = bias;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      float distance = 0;
      for (std::size_t d = 0; d < dimension; ++d) {
        distance += square(z[d] - support[i * dimension + d]);
      }
      sum += weights[i] * std::exp(-gamma * distance);
    }
    return static_cast<float>(sum);
  }
};

}  // namespace changedet
