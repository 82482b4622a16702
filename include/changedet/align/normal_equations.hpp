// The normal equations of point-to-plane ICP, for a pose and for the motion within the sweep.
#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "changedet/align/matching.hpp"

namespace changedet::detail {

using Vector6 = Eigen::Matrix<double, 6, 1>;
using Matrix6 = Eigen::Matrix<double, 6, 6>;

/// The typical range of a point, which converts rotations to comparable translations.
inline constexpr double kLeverVoxels = 50;

inline Eigen::Matrix3f outer(const Vec3f& v) {
  const Eigen::Vector3f column(v.x, v.y, v.z);
  return column * column.transpose();
}

/// The weight of the Geman-McClure kernel.
inline float geman_mcclure(float distance, float scale) {
  return 1 / square(1 + square(distance / scale));
}

/// A porous return near a solid plane is of something that grew on it, such as grass. It keeps a
/// little weight, for ground that has nothing else.
inline float weight_of(const SamplePoint& point, const PlaneMatch& match) {
  constexpr float kPorousWeight = 0.02F;
  return point.porous && match.weight == 1 ? kPorousWeight : match.weight;
}

/// A point-to-plane residual. Its Jacobian is `normal` for translation and `moment` for rotation,
/// in the sensor's frame.
struct Residual {
  Vec3f point, normal, moment;
  Vec3f turn_axis;  ///< The moment over the range.
  float distance = 0, weight = 0, phase = 0;
};

inline std::vector<Residual> residuals_of(const AlignmentSample& sample,
                                          Span<const PlaneMatch> matches, const Posef& pose,
                                          const SweepMotion& motion, float scale_m) {
  std::vector<Residual> residuals(matches.size());
  std::size_t count = 0;
  const bool is_still = motion.is_still();
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const float phase = sample.points[i].phase;
    const Vec3f point =
                    is_still ? sample.points[i].point : motion.apply(sample.points[i].point, phase),
                normal = pose.unrotate(matches[i].normal);
    const float distance = matches[i].distance(pose * point);
    const Vec3f moment = cross(point, normal);
    residuals[count] = {
        point,    normal,
        moment,   moment * (1 / norm(point)),
        distance, weight_of(sample.points[i], matches[i]) * geman_mcclure(distance, scale_m),
        phase};
    count += static_cast<std::size_t>(matches[i].weight != 0);
  }
  residuals.resize(count);
  return residuals;
}

/// The prior's information along each direction. Noisy normals seem to constrain every one a
/// little, so only points that squarely face a direction count for it (Tuna et al., X-ICP).
inline Eigen::Matrix3d prior_information_along(const std::vector<Residual>& residuals,
                                               Vec3f Residual::*direction) {
  constexpr float kSquarely = 0.5F, kLeastShare = 0.003F, kLoose = 0.2F, kFirm = 1e4F;
  const float least_support = std::max(2.0F, kLeastShare * static_cast<float>(residuals.size()));
  Moments moments;
  for (const Residual& residual : residuals) moments.add(residual.*direction, residual.weight);
  Eigen::Matrix3f information = Eigen::Matrix3f::Zero();
  for (const Vec3f& axis : moments.principal_axes()) {
    float support = 0;
    for (auto residual = residuals.begin(); residual != residuals.end() && support < least_support;
         ++residual)
      support += static_cast<float>(std::abs(dot((*residual).*direction, axis)) > kSquarely) *
                 residual->weight;
    information += (support < least_support ? kFirm : kLoose) * outer(axis);
  }
  return information.cast<double>();
}

inline Matrix6 prior_information(const std::vector<Residual>& residuals, float voxel_m) {
  Matrix6 information = Matrix6::Zero();
  information.topLeftCorner<3, 3>() = prior_information_along(residuals, &Residual::normal);
  information.bottomRightCorner<3, 3>() =
      square(kLeverVoxels * voxel_m) * prior_information_along(residuals, &Residual::turn_axis);
  return information;
}

inline Vector6 stacked(const Vec3d& a, const Vec3d& b) { return {a.x, a.y, a.z, b.x, b.y, b.z}; }

/// The logarithm of the step from `prior` to `pose`, to first order, in the sensor's frame.
inline Vector6 log_between(const Pose& pose, const Pose& prior) {
  const auto& r = (prior.inverse() * pose).rotation;
  return stacked(pose.unrotate(pose.translation - prior.translation),
                 Vec3d{r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y} / 2);
}

inline Pose times_exp(const Pose& pose, const Vector6& step) {
  return (pose * Pose::from_quaternion(step[3] / 2, step[4] / 2, step[5] / 2, 1,
                                       {step[0], step[1], step[2]}))
      .orthonormalised();
}

/// Sums of w J^T J and of w r J over some residuals.
class NormalSums {
 public:
  void add(const Residual& residual, float distance) {
    const Float4 normal = lanes_of(residual.normal), moment = lanes_of(residual.moment),
                 by_normal = normal * residual.weight, by_moment = moment * residual.weight;
    for (int row = 0; row < 3; ++row) {
      shift_[row] += by_normal[row] * normal;
      mixed_[row] += by_normal[row] * moment;
      turn_[row] += by_moment[row] * moment;
    }
    gradient_[0] += by_normal * distance;
    gradient_[1] += by_moment * distance;
  }

  Matrix6 information() const {
    Matrix6 full;
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column) {
        full(row, column) = shift_[std::min(row, column)][std::max(row, column)];
        full(row, column + 3) = full(column + 3, row) = mixed_[row][column];
        full(row + 3, column + 3) = turn_[std::min(row, column)][std::max(row, column)];
      }
    }
    return full;
  }

  Vector6 gradient() const {
    return stacked(vec_of(gradient_[0]).cast<double>(), vec_of(gradient_[1]).cast<double>());
  }

 private:
  Float4 shift_[3] = {}, mixed_[3] = {}, turn_[3] = {}, gradient_[2] = {};
};

/// The normal equations of a scan with no motion, kept for each part of the sweep. Those of any
/// motion, with the seam anywhere, are sums of these.
class SweepEquations {
 public:
  struct Solution {
    Vector6 step;
    SweepMotion motion{};
  };

  SweepEquations(const std::vector<Residual>& residuals, const SweepMotion& motion,
                 const Vector6& from_prior, float voxel_m)
      : prior_(prior_information(residuals, voxel_m)), prior_gradient_(prior_ * from_prior) {
    std::array<NormalSums, kParts> sums;
    for (const Residual& residual : residuals) {
      const float of_motion =
          motion.time_at(residual.phase) *
          (dot(residual.normal, motion.shift_m) + dot(residual.moment, motion.turn_rad));
      sums[std::min(static_cast<int>(residual.phase * kParts), kParts - 1)].add(
          residual, residual.distance - of_motion);
    }
    for (int part = 0; part < kParts; ++part) {
      parts_[part] = {sums[part].information(), sums[part].gradient()};
      total_.information += parts_[part].information;
      total_.gradient += parts_[part].gradient;
    }
  }

  const Matrix6& of_points() const { return total_.information; }

  Solution solve_rigid() const {
    return {-Matrix6(total_.information + prior_).llt().solve(total_.gradient + prior_gradient_)};
  }

  /// With times the seam is known. With azimuths it may lie anywhere, and the best is found.
  Solution solve_with_motion(std::optional<float> seam) const {
    const Matrix6 covariance =
        Matrix6(total_.information + prior_).llt().solve(Matrix6::Identity());
    const Vector6 rigid = -covariance * (total_.gradient + prior_gradient_);
    TimeSums sums(*this);
    std::optional<Solution> best;
    double most_gain = 0;
    for (int part = 0; part < kParts; sums.move_seam_past(parts_[part++], total_)) {
      const float here = static_cast<float>(part) / kParts;
      if (seam && here != *seam) continue;
      // The Schur complement, with the pose eliminated.
      const Matrix6 coupling = covariance * sums.mixed;
      const Vector6 reduced = sums.gradient + sums.mixed * rigid;
      const Vector6 twist =
          -Matrix6(prior_ + sums.own - sums.mixed * coupling).llt().solve(reduced);
      if (best && !(-twist.dot(reduced) > most_gain)) continue;
      most_gain = -twist.dot(reduced);
      best = {rigid - coupling * twist,
              {Vec3d{twist[0], twist[1], twist[2]}.cast<float>(),
               Vec3d{twist[3], twist[4], twist[5]}.cast<float>(), here}};
    }
    return best.value_or(Solution{rigid});
  }

 private:
  static constexpr int kParts = 32;

  struct Part {
    Matrix6 information = Matrix6::Zero();
    Vector6 gradient = Vector6::Zero();
  };

  /// The parts' equations times their time t in the sweep, and their information times t^2.
  struct TimeSums {
    Matrix6 mixed = Matrix6::Zero(), own = Matrix6::Zero();
    Vector6 gradient = Vector6::Zero();

    /// For a seam at 0.
    explicit TimeSums(const SweepEquations& equations) {
      for (int part = 0; part < kParts; ++part) {
        const double time = (part + 0.5) / kParts - 0.5;
        mixed += time * equations.parts_[part].information;
        own += time * time * equations.parts_[part].information;
        gradient += time * equations.parts_[part].gradient;
      }
    }

    /// All times fall by a step, and the first part becomes the last, which only negates its own.
    void move_seam_past(const Part& first, const Part& total) {
      constexpr double kStep = 1.0 / kParts;
      own += kStep * (kStep * total.information - 2 * mixed - first.information);
      mixed += first.information - kStep * total.information;
      gradient += first.gradient - kStep * total.gradient;
    }
  };

  Matrix6 prior_;
  Vector6 prior_gradient_;
  std::array<Part, kParts> parts_;
  Part total_;
};

}  // namespace changedet::detail
