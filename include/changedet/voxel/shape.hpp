// The shape of a few points, from the eigenvalues of their covariance (Neuman 3.2).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "changedet/core/lanes.hpp"
#include "changedet/voxel/principal_axes.hpp"

namespace changedet {

/// A regulariser that keeps the shape of noise-free points finite.
inline constexpr float kLeastSpreadVoxels = 0.01F;

struct Shape {
  float linear = 0, planar = 0, spherical = 1;  ///< They sum to 1.
  Vec3f tangent{1, 0, 0};                       ///< Along the widest spread.
  Vec3f normal{0, 0, 1};                        ///< Along the narrowest.
  Vec3f spread_m;                               ///< Standard deviations, narrowest first.
};

/// A weighted sum of v v^T.
class Moments {
 public:
  void add(Float4 v, float weight = 1) {
    const Float4 w = v * weight;
    squares_ += w * v;
    products_ += Float4{w[0], w[0], w[1], w[3]} * Float4{v[1], v[2], v[2], v[3]};
  }
  void add(const Vec3f& v, float weight = 1) { add(lanes_of(v), weight); }

  void add(const Moments& other) {
    squares_ += other.squares_;
    products_ += other.products_;
  }

  SymmetricMatrix matrix() const { return {vec_of(squares_), vec_of(products_)}; }

  /// The eigenvectors, from the largest eigenvalue down.
  std::array<Vec3f, 3> principal_axes() const {
    const std::array<Vec3f, 3> axes = changedet::principal_axes(matrix()).axes;
    return {axes[2], axes[1], axes[0]};
  }

 private:
  Float4 squares_{}, products_{};
};

/// Add points relative to one of them, or floats lose the covariance.
class Scatter {
 public:
  void add(Float4 p) {
    ++count_;
    sum_ += p;
    moments_.add(p);
  }
  void add(const Vec3f& p) { add(lanes_of(p)); }

  void add(const Scatter& other) {
    count_ += other.count_;
    sum_ += other.sum_;
    moments_.add(other.moments_);
  }

  int count() const { return count_; }
  Vec3f mean() const { return vec_of(sum_) / static_cast<float>(std::max(count_, 1)); }

  /// `noise_m` is added on every axis, so a lone point is a small sphere and two are a line.
  Shape shape(float noise_m) const {
    const auto [values, axes] = principal_axes(covariance());
    const auto deviation = [&](float value) {
      return std::sqrt(std::max(value, 0.0F) + square(noise_m));
    };
    const Vec3f spread{deviation(values.x), deviation(values.y), deviation(values.z)};
    return {(spread.z - spread.y) / spread.z,
            (spread.y - spread.x) / spread.z,
            spread.x / spread.z,
            axes[2],
            axes[0],
            spread};
  }

 private:
  SymmetricMatrix covariance() const {
    const auto n = static_cast<float>(std::max(count_, 1));
    Moments about_mean = moments_;
    about_mean.add(mean(), -n);
    const SymmetricMatrix sums = about_mean.matrix();
    return {sums.diagonal / n, sums.products / n};
  }

  int count_ = 0;
  Float4 sum_{};
  Moments moments_;
};

}  // namespace changedet
