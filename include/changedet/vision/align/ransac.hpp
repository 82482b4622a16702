// Fits the motion between two views to correspondences, of which most may be wrong, by RANSAC with
// local optimisation (Chum et al. 2003). It tries a shift, a similarity, an affine map and a
// homography, and takes a freer one only if that explains clearly more.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/vision/align/correspondences.hpp"
#include "changedet/vision/align/homography.hpp"

namespace changedet {

/// A homography less the identity. The first 2 numbers make a shift, the first 4 a similarity, the
/// first 6 an affine map.
using MotionVector = Eigen::Matrix<double, 8, 1>;

inline Homography homography_of(const MotionVector& motion) {
  const Eigen::Matrix<float, 8, 1> m = motion.cast<float>();
  return {
      {1 + m[2] + m[4], m[5] - m[3], m[0]}, {m[5] + m[3], 1 + m[2] - m[4], m[1]}, {m[6], m[7], 1}};
}

/// The direct linear transform: `to` less `from` is this times the motion. Where the two are the
/// same point, it is the Jacobian at no motion.
inline Eigen::Matrix<double, 2, 8> motion_rows(const Vec3f& from, const Vec3f& to) {
  Eigen::Matrix<double, 2, 8> rows;
  rows << 1, 0, from.x, -from.y, from.x, from.y, -from.x * to.x, -from.y * to.x,  //
      0, 1, from.y, from.x, -from.y, from.x, -from.x * to.y, -from.y * to.y;
  return rows;
}

/// From a sample's column and row to coordinates about the centre, which keep a fit well
/// conditioned.
inline Homography centred_from_samples(const FloatImage& grid) {
  const float scale = 1 / std::sqrt(static_cast<float>(grid.size()));
  return ViewShift{scale, scale, -scale * static_cast<float>(grid.width - 1) / 2,
                   -scale * static_cast<float>(grid.height - 1) / 2};
}

/// The same map in shares, from one in the centred coordinates of `grid`.
inline Homography in_shares(const Homography& centred, const FloatImage& grid) {
  const Homography shares_from_centred =
      shares_from_samples(grid) * centred_from_samples(grid).inverse();
  return shares_from_centred * centred * shares_from_centred.inverse();
}

struct MotionFit {
  Homography photo_from_place;
  /// The inliers, each counted less the farther off it is, as a share of the grid's samples.
  float support = 0;
  /// On a scale where unrelated views score about 0.45, and 1.1 one time in fifty.
  float likeness = 0;

  bool is_beyond_chance() const { return likeness >= 1.5F; }
};

namespace ransac {

/// Whether a camera could have moved so and still show the place: no mirroring, no zoom by much
/// over two, and no great shear or slant.
inline bool is_plausible(const MotionVector& m) {
  const double zoom = std::hypot(1 + m[2], m[3]), shear = std::hypot(m[4], m[5]);
  return zoom > 0.45 && zoom < 2.2 && shear < zoom / 3 && std::abs(m[3]) < 1 + m[2] &&
         std::hypot(m[6], m[7]) < 0.6;
}

/// The first `freedom` numbers, by least squares.
inline MotionVector solve(const std::vector<Correspondence>& pairs, int freedom) {
  Eigen::Matrix<double, 8, 8> normal = 1e-9 * Eigen::Matrix<double, 8, 8>::Identity();
  MotionVector target = MotionVector::Zero();
  for (const auto& [from, to] : pairs) {
    Eigen::Matrix<double, 2, 8> rows = motion_rows(from, to);
    rows.rightCols(8 - freedom).setZero();
    normal += rows.transpose().lazyProduct(rows);
    target += rows.transpose() * Eigen::Vector2d(to.x - from.x, to.y - from.y);
  }
  return normal.llt().solve(target);
}

struct Hypothesis {
  MotionVector motion = MotionVector::Zero();
  float score = 0;
};

/// In centred coordinates.
struct Problem {
  std::vector<Correspondence> pairs;
  float tolerance = 0;

  /// 1 for a perfect fit, and 0 from the tolerance on (Torr and Zisserman's MSAC).
  float fit_of(const Homography& map, const Correspondence& pair) const {
    const Vec3f error = map * pair.place - pair.photo;
    return std::max(1 - dot(error, error) / square(tolerance), 0.0F);
  }

  Hypothesis scored(const MotionVector& motion) const {
    if (!is_plausible(motion)) return {};
    const Homography map = homography_of(motion);
    Hypothesis result{motion};
    for (const Correspondence& pair : pairs) result.score += fit_of(map, pair);
    return result;
  }

  /// Refits to the inliers while that gains.
  Hypothesis optimised(Hypothesis best, int freedom) const {
    constexpr int kRounds = 8;
    for (int round = 0; round < kRounds; ++round) {
      const Homography map = homography_of(best.motion);
      std::vector<Correspondence> inliers;
      for (const Correspondence& pair : pairs) {
        if (fit_of(map, pair) > 0) inliers.push_back(pair);
      }
      const Hypothesis next = scored(solve(inliers, freedom));
      if (next.score <= best.score) break;
      best = next;
    }
    return best;
  }

  /// The best of `start` and of minimal samples, each record among which is optimised.
  Hypothesis search(const Hypothesis& start, int freedom, Random& random) const {
    constexpr int kSamplesPerFreedom = 30;
    Hypothesis best = optimised(start, freedom);
    std::vector<Correspondence> sample(freedom / 2);
    float record = 0;
    for (int i = 0; i < kSamplesPerFreedom * freedom; ++i) {
      for (Correspondence& pair : sample) pair = pairs[random.below(pairs.size())];
      const Hypothesis drawn = scored(solve(sample, freedom));
      if (drawn.score <= record) continue;
      record = drawn.score;
      if (const Hypothesis better = optimised(drawn, freedom); better.score > best.score)
        best = better;
    }
    return best;
  }
};

/// Unrelated views have a score of about 11 by chance, or 1.1 % of the samples if that is more.
inline float likeness_of(float score, float samples) {
  constexpr float kUnrelated = 0.45F, kSteepness = 1.5F;
  return kUnrelated * std::pow(score / std::max(11.0F, 0.011F * samples), kSteepness);
}

}  // namespace ransac

/// The pairs and the tolerance are in samples of `grid`. The same input gives the same fit.
inline MotionFit fit_motion(std::vector<Correspondence> pairs, const FloatImage& grid,
                            float tolerance) {
  constexpr float kClearGain = 1.1F;
  if (pairs.empty()) return {};
  const Homography centred = centred_from_samples(grid);
  for (Correspondence& pair : pairs) pair = {centred * pair.place, centred * pair.photo};
  const ransac::Problem problem{std::move(pairs), tolerance * centred.rows[0].x};
  Random random(0);
  ransac::Hypothesis chosen, freest;
  for (const int freedom : {2, 4, 6, 8}) {
    freest = problem.search(freest, freedom, random);
    if (freest.score > kClearGain * chosen.score) chosen = freest;
  }
  const auto samples = static_cast<float>(grid.size());
  return {in_shares(homography_of(chosen.motion), grid), chosen.score / samples,
          ransac::likeness_of(chosen.score, samples)};
}

/// Both are unit vectors, on one grid. `tolerance` is in its samples.
template <class Kernels>
MotionFit fit_motion(const Channels& photo, const Channels& place, float tolerance) {
  return fit_motion(mutual_nearest<Kernels>(photo, place), photo[0], tolerance);
}

}  // namespace changedet
