// The symmetric functions that turn two voxels into one vector for the classifier (Neuman, Table
// 1).
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "changedet/novelty/projection.hpp"

namespace changedet {

/// |x - y|
struct AbsoluteDifference {
  template <std::size_t N>
  std::array<float, N> operator()(const std::array<float, N>& x,
                                  const std::array<float, N>& y) const {
    std::array<float, N> z;
    for (std::size_t i = 0; i < N; ++i) z[i] = std::abs(x[i] - y[i]);
    return z;
  }
};

/// {|x - y|, x + y}. The sum says where in feature space the difference lies.
struct DifferenceAndSum {
  template <std::size_t N>
  std::array<float, 2 * N> operator()(const std::array<float, N>& x,
                                      const std::array<float, N>& y) const {
    std::array<float, 2 * N> z;
    for (std::size_t i = 0; i < N; ++i) {
      z[i] = std::abs(x[i] - y[i]);
      z[N + i] = x[i] + y[i];
    }
    return z;
  }
};

/// ||x - y||
struct EuclideanDistance {
  template <std::size_t N>
  std::array<float, 1> operator()(const std::array<float, N>& x,
                                  const std::array<float, N>& y) const {
    return {std::sqrt(squared_distance(x, y))};
  }
};

/// ||P x - P y||. It is two rows of the table: P from `fit_pca<4>`, or from `fit_mda<4>`.
template <std::size_t N, std::size_t K = 4>
struct ProjectedDistance {
  Projection<N, K> project;

  std::array<float, 1> operator()(const std::array<float, N>& x,
                                  const std::array<float, N>& y) const {
    return EuclideanDistance{}(project(x), project(y));
  }
};

/// x.y / (||x|| ||y||), and 0 where either is zero.
struct CosineSimilarity {
  template <std::size_t N>
  std::array<float, 1> operator()(const std::array<float, N>& x,
                                  const std::array<float, N>& y) const {
    float xy = 0, xx = 0, yy = 0;
    for (std::size_t i = 0; i < N; ++i) {
      xy += x[i] * y[i];
      xx += x[i] * x[i];
      yy += y[i] * y[i];
    }
    return {xx * yy > 0 ? xy / std::sqrt(xx * yy) : 0};
  }
};

}  // namespace changedet
