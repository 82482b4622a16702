// A closed path for a robot to drive round.
#pragma once

#include <vector>

#include "changedet/core/pose.hpp"

namespace changedet::sim {

class Circuit {
 public:
  /// Through `waypoints` and back to the first, which must lie on a straight. Each turn is rounded,
  /// from `turn_m` before its waypoint to as far after it.
  Circuit(const std::vector<Vec3d>& waypoints, double turn_m);

  double length_m() const { return distances_m_.back(); }

  /// A vehicle `distance_m` along, which may be any number of laps or negative, and `left_m` to the
  /// side. It faces along the path, or against it if `reversed`, and pitches with it.
  Pose pose_at(double distance_m, double left_m = 0, bool reversed = false) const;

  /// From a point to the nearest of the path.
  double distance_to(const Vec3d& point) const;

 private:
  Vec3d point_at(double distance_m) const;

  std::vector<Vec3d> points_;
  std::vector<double> distances_m_;
};

}  // namespace changedet::sim
