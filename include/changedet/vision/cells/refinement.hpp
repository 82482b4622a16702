// Refines a shift to a fraction of a pixel (Lucas and Kanade's method, with robust weights), for a
// camera that has only been shaken.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>
#include <vector>

#include "changedet/vision/cells/filters.hpp"

namespace changedet::cells {

namespace detail {

inline float bilinear(const FloatImage& plane, float x, float y) {
  const float left = std::floor(x), top = std::floor(y);
  const auto along_row = [&, i = static_cast<int>(left)](int row) {
    return plane.clamped(i, row) + (x - left) * (plane.clamped(i + 1, row) - plane.clamped(i, row));
  };
  const float upper = along_row(static_cast<int>(top));
  return upper + (y - top) * (along_row(static_cast<int>(top) + 1) - upper);
}

/// A point on an edge of the place.
struct EdgePoint {
  float x, y;
  Eigen::Vector4f regressors;  ///< Its two gradients, its brightness, and 1.
};

inline std::vector<EdgePoint> edge_points(const FloatImage& brightness) {
  constexpr int kStep = 5;
  constexpr float kLeastGradient = 0.01F;
  std::vector<EdgePoint> points;
  for (int y = kStep; y + kStep < brightness.height; y += kStep) {
    for (int x = kStep; x + kStep < brightness.width; x += kStep) {
      const float gx = (brightness.at(x + 1, y) - brightness.at(x - 1, y)) / 2;
      const float gy = (brightness.at(x, y + 1) - brightness.at(x, y - 1)) / 2;
      if (std::abs(gx) + std::abs(gy) < kLeastGradient) continue;
      points.push_back(
          {static_cast<float>(x), static_cast<float>(y), {gx, gy, brightness.at(x, y), 1}});
    }
  }
  return points;
}

}  // namespace detail

/// The planes are brightness, of one size. `rough` has no zoom, and is kept if the fit runs away.
template <class Kernels>
ViewShift refine_shift(const FloatImage& photo, const FloatImage& place, const ViewShift& rough) {
  constexpr float kSigma = 1.5F, kFarthest = 6, kNegligible = 0.15F;  // In pixels.
  const FloatImage seen = blur<Kernels>(photo, kSigma);
  const std::vector<detail::EdgePoint> points = detail::edge_points(blur<Kernels>(place, kSigma));
  if (points.empty()) return rough;
  const Eigen::Array2f size(photo.width, photo.height);
  const Eigen::Array2f start = Eigen::Array2f(rough.shift_x, rough.shift_y) * size;

  Eigen::Array2f shift = start;
  Eigen::Vector2f exposure(1, 0);  // The gain and offset from the place to the photo.
  std::vector<float> errors(points.size()), sizes(points.size());
  for (int round = 0; round < 10; ++round) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto& [x, y, regressors] = points[i];
      errors[i] =
          detail::bilinear(seen, x + shift[0], y + shift[1]) - exposure.dot(regressors.tail<2>());
      sizes[i] = std::abs(errors[i]);
    }
    const float scale = quantile(sizes, 0.5F) + 0.01F;
    Eigen::Matrix4d normal = Eigen::Matrix4d::Identity() * 1e-3;
    Eigen::Vector4d target = Eigen::Vector4d::Zero();
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Eigen::Vector4d row = points[i].regressors.cast<double>();
      const double weight = 1 / square(1 + square(errors[i] / scale) / 2);
      normal += weight * row * row.transpose();
      target += weight * errors[i] * row;
    }
    const Eigen::Vector4f step = normal.llt().solve(target).cast<float>();
    shift -= step.head<2>().array();
    exposure += step.tail<2>();
    if (!((shift - start).abs() < kFarthest).all()) return rough;
  }
  if ((shift.abs() < kNegligible).all()) return {};
  return {1, 1, shift[0] / size[0], shift[1] / size[1]};
}

}  // namespace changedet::cells
