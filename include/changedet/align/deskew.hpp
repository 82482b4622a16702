// A lidar moves while it sweeps. This takes that motion out of the points.
#pragma once

#include <cmath>

#include "changedet/map/range_view.hpp"
#include "changedet/voxel/filtered_scan.hpp"

namespace changedet {

/// A substitute for a point's time, since a spinning lidar turns at a constant rate.
inline float azimuth_phase(const Vec3f& point) {
  return std::clamp(RangeView::bearing_of(point).column / RangeView::kColumns - 1, 0.0F, 0.9999F);
}

/// Constant velocity over one sweep, in the sensor's frame at the middle of it.
struct SweepMotion {
  Vec3f shift_m, turn_rad;
  float seam = 0;  ///< The phase at which the sweep begins and ends.

  bool is_still() const { return shift_m == Vec3f{} && turn_rad == Vec3f{}; }

  /// From -0.5 to 0.5.
  float time_at(float phase) const { return phase - seam + (phase < seam ? 0.5F : -0.5F); }

  /// The sensor's pose at a phase of a timed sweep, from that at its middle.
  Pose step_to(float phase) const {
    const double time = phase - 0.5;
    const Vec3d half_turn = turn_rad.cast<double>() * (time / 2);
    return Pose::from_quaternion(half_turn.x, half_turn.y, half_turn.z, 1,
                                 shift_m.cast<double>() * time);
  }

  /// How far a whole sweep moves a point.
  Vec3f velocity_at(const Vec3f& point) const { return shift_m + cross(turn_rad, point); }

  Vec3f apply(const Vec3f& point, float phase) const {
    const float time = time_at(phase);
    const Vec3f turned = cross(turn_rad, point) * time;
    return point + turned + cross(turn_rad, turned) * (time / 2) + shift_m * time;
  }
};

inline float phase_of(const FilteredScan& scan, std::size_t i) {
  return scan.phases.empty() ? azimuth_phase(scan.points[i]) : scan.phases[i];
}

inline void deskew(FilteredScan& scan, const SweepMotion& motion, const Parallel& parallel = {}) {
  if (motion.is_still()) return;
  parallel.for_each(scan.points.size(), 16384, [&](std::size_t i) {
    if (scan.points[i] != Vec3f{}) scan.points[i] = motion.apply(scan.points[i], phase_of(scan, i));
  });
}

}  // namespace changedet
