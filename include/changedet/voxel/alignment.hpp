// Robust point-to-plane alignment. The caller finds the planes, with whatever index it has.
#pragma once

#include <Eigen/Cholesky>
#include <cmath>
#include <optional>

#include "changedet/core/pose.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

struct Plane {
  Vec3f point, normal;
  float weight = 1;  ///< Less for a surface that is hardly flat.

  float distance(const Vec3f& p) const { return dot(p - point, normal); }
};

/// Moves `target_from_sensor` so that each point nears its plane; `planes[i]` belongs to
/// `points[i]`. Distances well past `scale_m` count for little, so changes do not pull the fit,
/// and a direction that no plane constrains, as along a tunnel, is left as it was.
inline Pose fit_to_planes(Span<const Vec3f> points, Span<const std::optional<Plane>> planes,
                          Pose target_from_sensor, float scale_m, int iterations = 3) {
  using Vector6 = Eigen::Matrix<double, 6, 1>;
  using Matrix6 = Eigen::Matrix<double, 6, 6>;
  constexpr double kDamping = 0.5, kLeverM = 10;

  for (int iteration = 0; iteration < iterations; ++iteration) {
    const Posef pose = target_from_sensor.cast<float>();
    Matrix6 information = Matrix6::Zero();
    information.diagonal() << Eigen::Vector3d::Constant(kDamping),
        Eigen::Vector3d::Constant(kDamping * square(kLeverM));
    Vector6 gradient = Vector6::Zero();
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!planes[i]) continue;
      const Vec3f arm = pose.rotate(points[i]), normal = planes[i]->normal;
      const Vec3f torque = cross(arm, normal);
      const float distance = planes[i]->distance(arm + pose.translation);
      const double weight = planes[i]->weight / square(1 + square(distance / scale_m));
      Vector6 jacobian;
      jacobian << normal.x, normal.y, normal.z, torque.x, torque.y, torque.z;
      information.noalias() += weight * jacobian * jacobian.transpose();
      gradient += weight * distance * jacobian;
    }
    const Vector6 step = -information.llt().solve(gradient);
    const Pose turn = Pose::from_quaternion(step[3] / 2, step[4] / 2, step[5] / 2, 1);
    target_from_sensor = {(turn * target_from_sensor).rotation,
                          target_from_sensor.translation + Vec3d{step[0], step[1], step[2]}};
  }
  return target_from_sensor;
}

}  // namespace changedet
