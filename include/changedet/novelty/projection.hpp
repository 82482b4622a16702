// An affine map from N features down to K, as MDA and PCA produce.
#pragma once

#include <array>
#include <cstddef>

namespace changedet {

template <std::size_t N, std::size_t K>
struct Projection {
  std::array<float, N> mean{};
  std::array<std::array<float, K>, N> weights{};  ///< Of each feature on each axis.

  std::array<float, K> operator()(const std::array<float, N>& features) const {
    std::array<float, K> projected{};
    for (std::size_t i = 0; i < N; ++i) {
      const float centred = features[i] - mean[i];
      for (std::size_t k = 0; k < K; ++k) projected[k] += weights[i][k] * centred;
    }
    return projected;
  }
};

template <std::size_t N>
float squared_distance(const std::array<float, N>& a, const std::array<float, N>& b) {
  float sum = 0;
  for (std::size_t i = 0; i < N; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

}  // namespace changedet
