#include "sim/sites/circuit.hpp"

namespace changedet::sim {

Circuit::Circuit(const std::vector<Vec3d>& waypoints, double turn_m) {
  constexpr int kStepsInTurn = 12;
  const std::size_t count = waypoints.size();
  for (std::size_t i = 0; i <= count; ++i) {
    const Vec3d& corner = waypoints[i % count];
    const Vec3d back = waypoints[(i + count - 1) % count] - corner;
    const Vec3d ahead = waypoints[(i + 1) % count] - corner;
    if (cross(back, ahead).z == 0) {  // Straight on, or onto a ramp.
      points_.push_back(corner);
      continue;
    }
    for (int step = 0; step <= kStepsInTurn; ++step) {
      const double angle = kPi / 2 * step / kStepsInTurn;
      points_.push_back(corner + back * (turn_m * (1 - std::sin(angle)) / norm(back)) +
                        ahead * (turn_m * (1 - std::cos(angle)) / norm(ahead)));
    }
  }
  distances_m_.push_back(0);
  for (std::size_t i = 1; i < points_.size(); ++i) {
    distances_m_.push_back(distances_m_.back() + norm(points_[i] - points_[i - 1]));
  }
}

Vec3d Circuit::point_at(double distance_m) const {
  const double along = distance_m - std::floor(distance_m / length_m()) * length_m();
  const auto next = std::upper_bound(distances_m_.begin() + 1, distances_m_.end() - 1, along) -
                    distances_m_.begin();
  const double share =
      (along - distances_m_[next - 1]) / (distances_m_[next] - distances_m_[next - 1]);
  return points_[next - 1] + (points_[next] - points_[next - 1]) * share;
}

Pose Circuit::pose_at(double distance_m, double left_m, bool reversed) const {
  constexpr double kAxleM = 0.4;  // From the centre.
  const Vec3d base = point_at(distance_m + kAxleM) - point_at(distance_m - kAxleM);
  const Vec3d forward = base / norm(base), across = cross(Vec3d{0, 0, 1}, forward);
  const Vec3d left = across / norm(across);
  const double sign = reversed ? -1 : 1;
  Pose pose = Pose{{forward * sign, left * sign, cross(forward, left)}, {}}.inverse();
  pose.translation = point_at(distance_m) + left * left_m;
  return pose;
}

double Circuit::distance_to(const Vec3d& point) const {
  double nearest = Box::kHuge;
  for (std::size_t i = 1; i < points_.size(); ++i) {
    const Vec3d step = points_[i] - points_[i - 1], offset = point - points_[i - 1];
    const double share = std::clamp(dot(offset, step) / squared_norm(step), 0.0, 1.0);
    nearest = std::min(nearest, norm(offset - step * share));
  }
  return nearest;
}

}  // namespace changedet::sim
