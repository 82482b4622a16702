// The shape of a few points, from the eigenvalues of their covariance (Neuman 3.2).
#pragma once

#include <Eigen/Eigenvalues>
#include <cmath>

#include "changedet/core/geometry.hpp"
#include "changedet/core/point_traits.hpp"

namespace changedet {

struct Shape {
  float linear = 0, planar = 0, spherical = 1;  ///< They sum to 1.
  Vec3f tangent{1, 0, 0};                       ///< Along the widest spread.
  Vec3f normal{0, 0, 1};                        ///< Along the narrowest.
  Vec3f spread_m;                               ///< Standard deviations, narrowest first.
};

/// Add points relative to one of them, or floats lose the covariance.
class Scatter {
 public:
  void add(const Vec3f& p) {
    ++count_;
    sum_ += p;
    squares_ += {p.x * p.x, p.y * p.y, p.z * p.z};
    products_ += {p.x * p.y, p.x * p.z, p.y * p.z};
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
    const Vec3f m = mean();
    const Vec3f d = squares_ / n - Vec3f{m.x * m.x, m.y * m.y, m.z * m.z};
    const Vec3f o = products_ / n - Vec3f{m.x * m.y, m.x * m.z, m.y * m.z};
    Eigen::Matrix3f matrix;
    matrix << d.x, o.x, o.y, o.x, d.y, o.z, o.y, o.z, d.z;
    return matrix;
  }

  int count_ = 0;
  Vec3f sum_, squares_, products_;
};

}  // namespace changedet
