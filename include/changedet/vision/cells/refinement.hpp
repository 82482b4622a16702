// Refines an alignment to a fraction of a pixel, by Lucas and Kanade's method with robust weights.
// It fits a whole homography, since even a small pan moves the sides more than the middle.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "changedet/vision/align/ransac.hpp"
#include "changedet/vision/cells/filters.hpp"

namespace changedet::cells {

namespace detail {

/// A point on an edge of the place.
struct EdgePoint {
  Vec3f at;                              ///< Its column and row.
  Eigen::Matrix<double, 9, 1> jacobian;  ///< By the eight numbers of a motion, then by the gain.
};

/// Brightness less its slow variation, which a lamp or the exposure may have changed.
template <class Kernels>
FloatImage band_pass(const FloatImage& brightness, float sigma) {
  const FloatImage slow = resample(blur<Kernels>(pool<4>(brightness), sigma), brightness);
  return combine(std::minus<>(), blur<Kernels>(brightness, sigma), slow);
}

inline std::vector<EdgePoint> edge_points(const FloatImage& plane) {
  constexpr int kStep = 5;
  constexpr float kLeastGradient = 0.005F;
  const Homography centred = centred_from_samples(plane);
  std::vector<EdgePoint> points;
  for (int y = kStep; y + kStep < plane.height; y += kStep) {
    for (int x = kStep; x + kStep < plane.width; x += kStep) {
      const Eigen::Vector2d gradient((plane.at(x + 1, y) - plane.at(x - 1, y)) / 2,
                                     (plane.at(x, y + 1) - plane.at(x, y - 1)) / 2);
      if (gradient.lpNorm<1>() < kLeastGradient) continue;
      EdgePoint point;
      point.at = Vec3i{x, y, 0}.cast<float>();
      const Vec3f from = centred * point.at;
      point.jacobian << motion_rows(from, from).transpose() * gradient / centred.rows[0].x,
          plane.at(x, y);
      points.push_back(point);
    }
  }
  return points;
}

/// Of the points that fall inside the photo.
struct EdgeResiduals {
  std::vector<const EdgePoint*> points;
  std::vector<float> errors;
  float median = 0;  ///< Of their sizes.
};

/// `gain` is the photo's contrast over the place's.
inline EdgeResiduals edge_residuals(const FloatImage& photo, const std::vector<EdgePoint>& points,
                                    const Homography& photo_from_place, double gain) {
  const Homography shares = shares_from_samples(photo),
                   map = shares.inverse() * photo_from_place * shares;
  const Boxf inside{{0, 0, 0}, Vec3i{photo.width - 1, photo.height - 1, 0}.cast<float>()};
  EdgeResiduals result;
  std::vector<float> sizes;
  for (const EdgePoint& point : points) {
    const Vec3f at = map * point.at;
    if (!inside.contains(at)) continue;
    result.points.push_back(&point);
    result.errors.push_back(
        static_cast<float>(bilinear(photo, at.x, at.y) - gain * point.jacobian[8]));
    sizes.push_back(std::abs(result.errors.back()));
  }
  if (!sizes.empty()) result.median = quantile(std::move(sizes), 0.5F);
  return result;
}

/// One Gauss-Newton step, with Geman-McClure weights.
inline Homography refined_once(const FloatImage& photo, const std::vector<EdgePoint>& points,
                               const Homography& photo_from_place, double& gain) {
  const auto [seen, errors, median] = edge_residuals(photo, points, photo_from_place, gain);
  const float scale = median + 0.01F;
  Eigen::Matrix<double, 9, 9> information = 1e-3 * Eigen::Matrix<double, 9, 9>::Identity();
  Eigen::Matrix<double, 9, 1> target = Eigen::Matrix<double, 9, 1>::Zero();
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const Eigen::Matrix<double, 9, 1> weighted =
        seen[i]->jacobian / square(1 + square(errors[i] / scale) / 2);
    information += weighted.lazyProduct(seen[i]->jacobian.transpose());
    target += weighted * errors[i];
  }
  const Eigen::Matrix<double, 9, 1> step = information.llt().solve(target);
  gain = std::max(gain + step[8], 0.1);
  return photo_from_place * in_shares(homography_of(-step.head<8>() / gain), photo);
}

/// In pixels of `plane`, how far apart the two carry a corner of the image at most.
inline float greatest_gap(const Homography& a, const Homography& b, const FloatImage& plane) {
  const Homography pixels = shares_from_samples(plane).inverse();
  float gap = 0;
  for (const Vec3f corner : {Vec3f{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}}) {
    gap = std::max(norm(pixels * (a * corner) - pixels * (b * corner)), gap);
  }
  return gap;
}

}  // namespace detail

/// The planes are brightness, of one size. `rough` is kept if the fit runs away. No motion at all
/// is preferred unless the fit is clearly better, since few edges leave eight numbers loose.
template <class Kernels>
Homography refine_alignment(const FloatImage& photo, const FloatImage& place,
                            const Homography& rough) {
  constexpr float kFarthest = 32, kSettled = 0.05F;  // In pixels.
  constexpr float kClearGain = 1.1F;
  constexpr int kRounds = 10;
  Homography fine = rough;
  double gain = 1;
  FloatImage seen;
  std::vector<detail::EdgePoint> points;
  for (const float sigma : {3.0F, 1.5F}) {
    seen = detail::band_pass<Kernels>(photo, sigma);
    points = detail::edge_points(detail::band_pass<Kernels>(place, sigma));
    for (int round = 0; round < kRounds; ++round) {
      const Homography last = std::exchange(fine, detail::refined_once(seen, points, fine, gain));
      if (!(detail::greatest_gap(fine, rough, photo) < kFarthest)) return rough;
      if (detail::greatest_gap(fine, last, photo) < kSettled) break;
    }
  }
  const auto error = [&](const Homography& motion) {
    return detail::edge_residuals(seen, points, motion, gain).median;
  };
  return error({}) < kClearGain * error(fine) ? Homography{} : fine;
}

}  // namespace changedet::cells
