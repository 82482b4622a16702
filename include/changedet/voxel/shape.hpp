// The shape of a few points, from the eigenvalues of their covariance (Neuman 3.2).
#pragma once

#include <Eigen/Eigenvalues>
#include <array>
#include <cmath>

#include "changedet/core/geometry.hpp"
#include "changedet/core/point_traits.hpp"

namespace changedet {

/// A regulariser that keeps the shape of noise-free points finite.
inline constexpr float kLeastSpreadVoxels = 0.01F;

struct Shape {
  float linear = 0, planar = 0, spherical = 1;  ///< They sum to 1.
  Vec3f tangent{1, 0, 0};                       ///< Along the widest spread.
  Vec3f normal{0, 0, 1};                        ///< Along the narrowest.
  Vec3f spread_m;                               ///< Standard deviations, narrowest first.
};

inline Eigen::Matrix3f outer(const Vec3f& v) {
  const Eigen::Vector3f column(v.x, v.y, v.z);
  return column * column.transpose();
}

/// A weighted sum of v v^T.
class Moments {
 public:
  void add(const Vec3f& v, float weight = 1) {
    const Vec3f w = v * weight;
    squares_ += {w.x * v.x, w.y * v.y, w.z * v.z};
    products_ += {w.x * v.y, w.x * v.z, w.y * v.z};
  }

  void add(const Moments& other) {
    squares_ += other.squares_;
    products_ += other.products_;
  }

  Eigen::Matrix3f matrix() const {
    const Vec3f &d = squares_, &o = products_;
    Eigen::Matrix3f full;
    full << d.x, o.x, o.y, o.x, d.y, o.z, o.y, o.z, d.z;
    return full;
  }

  /// The eigenvectors, from the largest eigenvalue down.
  std::array<Vec3f, 3> principal_axes() const {
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f> solver;
    solver.computeDirect(matrix());
    const Eigen::Matrix3f& axes = solver.eigenvectors();
    return {position_of(axes.col(2)), position_of(axes.col(1)), position_of(axes.col(0))};
  }

 private:
  Vec3f squares_, products_;
};

/// Add points relative to one of them, or floats lose the covariance.
class Scatter {
 public:
  void add(const Vec3f& p) {
    ++count_;
    sum_ += p;
    moments_.add(p);
  }

  void add(const Scatter& other) {
    count_ += other.count_;
    sum_ += other.sum_;
    moments_.add(other.moments_);
  }

  int count() const { return count_; }
  Vec3f mean() const { return sum_ / static_cast<float>(std::max(count_, 1)); }

  /// `noise_m` is added on every axis, so a lone point is a small sphere and two are a line.
  Shape shape(float noise_m) const {
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f> solver;
    solver.computeDirect(covariance());
    const Vec3f spread = position_of(
        Eigen::Vector3f((solver.eigenvalues().array().max(0) + square(noise_m)).sqrt()));
    return {(spread.z - spread.y) / spread.z,
            (spread.y - spread.x) / spread.z,
            spread.x / spread.z,
            position_of(solver.eigenvectors().col(2)),
            position_of(solver.eigenvectors().col(0)),
            spread};
  }

 private:
  Eigen::Matrix3f covariance() const {
    const auto n = static_cast<float>(std::max(count_, 1));
    Moments about_mean = moments_;
    about_mean.add(mean(), -n);
    return about_mean.matrix() / n;
  }

  int count_ = 0;
  Vec3f sum_;
  Moments moments_;
};

}  // namespace changedet
