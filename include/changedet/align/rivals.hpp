// Tells two poses of one scan apart: by the evidence for each, and by whether that is all one
// object, which may itself have moved.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/align/agreement.hpp"
#include "changedet/core/results.hpp"

namespace changedet {

/// A pose that was tried for a scan.
struct Hypothesis {
  IcpResult fit;
  Agreement agreement;

  const Pose& pose() const { return fit.pose(); }
  PoseFit numbers() const { return {agreement.inliers, agreement.conflict(), fit.information}; }
};

/// Whether two poses of one sensor are the same fit.
inline bool is_same_fit(const Pose& a, const Pose& b, double voxel_size_m) {
  return norm(a.translation - b.translation) < 2 * voxel_size_m &&
         (a.inverse() * b).angle_rad() < radians(2);
}

/// Whether `best` has clearly more support than `rival`: inliers that only it has, and conflicts
/// that only the rival has. What fits both, such as a floor, counts for neither.
inline bool is_clearly_better(const Hypothesis& best, const Hypothesis& rival) {
  constexpr float kLeastRatio = 1.5F, kLeastLead = 0.01F;  // The lead is a share of the sample.
  constexpr float kLeastPoints = 5;
  const float fewer_conflicts = rival.agreement.conflict_count() - best.agreement.conflict_count();
  float for_best = std::max(fewer_conflicts, 0.0F), for_rival = std::max(-fewer_conflicts, 0.0F);
  const std::size_t points = std::min(best.fit.matches.size(), rival.fit.matches.size());
  for (std::size_t i = 0; i < points; ++i) {
    const bool by_best = detail::lies_on_map(best.fit, i),
               by_rival = detail::lies_on_map(rival.fit, i);
    for_best += static_cast<float>(by_best && !by_rival);
    for_rival += static_cast<float>(by_rival && !by_best);
  }
  return for_best >
         kLeastRatio * for_rival + std::max(kLeastLead * static_cast<float>(points), kLeastPoints);
}

/// At the edge of a map, a wrong pose may put more points on it, but it cannot lose conflicts.
inline bool has_fewer_conflicts(const Hypothesis& best, const Hypothesis& rival) {
  constexpr float kLeastRatio = 1.3F, kLeastLead = 5;
  return kLeastRatio * best.agreement.conflict_count() + kLeastLead <
         rival.agreement.conflict_count();
}

/// The stricter test for replacing a pose that odometry gives.
inline bool outdoes(const Hypothesis& best, const Hypothesis& rival) {
  return is_clearly_better(best, rival) && has_fewer_conflicts(best, rival);
}

namespace detail {

/// Whether the surfaces face each other, as a room's walls do and the sides of an object do not.
/// `normals` point to the sensor's side. The order is random, so neighbours in it are fair pairs.
inline bool face_each_other(const std::vector<Vec3f>& points, const std::vector<Vec3f>& normals,
                            float voxel_m) {
  constexpr float kNookVoxels = 5;
  const auto is_in_front = [&](std::size_t i, std::size_t of) {
    return dot(points[i] - points[of], normals[of]) > kNookVoxels * voxel_m;
  };
  double facing = 0;
  for (std::size_t i = 1; i < points.size(); ++i)
    facing += static_cast<double>(is_in_front(i, i - 1) && is_in_front(i - 1, i));
  const double pairs_with_a_stray = 1 - square(kBodyShare);
  return facing > pairs_with_a_stray * static_cast<double>(points.size());
}

/// Whether the points that `matters`, of those that lie on the map but not on its commonest plane,
/// are all of one object.
template <class Matters>
bool is_held_by_one_object(const AlignmentSample& sample, const IcpResult& fit,
                           const Matters& matters) {
  const Posef pose = fit.local_pose();
  const Vec3f commonest = normal_axes(sample, fit)[0];
  std::vector<Vec3f> holders, normals;
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    const Vec3f &point = sample.points[i].point, &normal = fit.matches[i].normal;
    if (!lies_on_map(fit, i) || is_along(normal, commonest) || !matters(point, normal)) continue;
    holders.push_back(pose * point);
    normals.push_back(dot(normal, pose.rotate(point)) < 0 ? normal : -normal);
  }
  const float voxel_m = fit.lattice.voxel_size_m();
  return is_one_object(holders, sample, fit, mean_of(normals)) &&
         !face_each_other(holders, normals, voxel_m);
}

}  // namespace detail

inline bool fits_by_one_object(const AlignmentSample& sample, const IcpResult& fit) {
  return detail::is_held_by_one_object(sample, fit,
                                       [](const Vec3f&, const Vec3f&) { return true; });
}

/// Whether the correction from `prior` is supported by only one object, which may itself have
/// moved.
inline bool rests_on_one_object(const AlignmentSample& sample, const IcpResult& fit,
                                const Pose& prior) {
  const float voxel_m = fit.lattice.voxel_size_m();
  const Posef pose = fit.local_pose(), before = fit.lattice.to_local(prior);
  constexpr float kLeastMoveVoxels =
      2.5F;  // Poses are off by less far more often than things move.
  return norm(pose.translation - before.translation) > kLeastMoveVoxels * voxel_m &&
         detail::is_held_by_one_object(sample, fit, [&](const Vec3f& point, const Vec3f& normal) {
           return std::abs(dot(normal, pose * point - before * point)) > voxel_m;
         });
}

}  // namespace changedet
