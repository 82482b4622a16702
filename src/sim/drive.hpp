// One drive through a scene: where the robot truly is, what it sees, and the poses that it reports.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/sensors/camera.hpp"
#include "sim/sensors/lidar.hpp"
#include "sim/world/scene.hpp"

namespace changedet::sim {

/// How reported poses stray from the true ones.
struct PoseErrors {
  /// Standard deviations on each axis, drawn anew for each frame.
  double jitter_m = 0, jitter_deg = 0;
  /// These grow evenly from the first frame to the last: a shift in a seeded direction, and an
  /// error of heading, which also bends the path as it does a real odometer's.
  double drift_m = 0, drift_deg = 0;
  double delay_s = 0;  ///< Each frame is given the pose of this long before: a clock offset.
};

/// The robot of one drive, and the day it takes place on.
struct Visit {
  Lidar lidar;
  Camera camera;
  Weather weather;
  Lighting lighting;
  PoseErrors pose_errors;
  double operator_gap_m = 0;  ///< Above 0, a person follows about this far behind, and wanders.
};

/// Something that travels through the scene during a drive.
struct Mover {
  Thing thing;
  Vec3d start, step;  ///< `step` is for each frame; z is unused.
};

/// Frames are made on demand, and are the same each time.
struct Drive : Visit {
  Scene scene;
  std::vector<Pose> route;  ///< The true world-from-vehicle pose of each frame.
  std::vector<Mover> movers;
  Pose reported_from_world;  ///< The fixed error, or the offset, in the poses that it reports.
  std::uint64_t seed = 0;
  double frame_interval_s = 1;  ///< Between frames the vehicle moves and turns at a steady rate.
  std::map<ThingId, std::size_t> arrivals{};  ///< The first frames of things that come late.

  std::size_t size() const { return route.size(); }
  double time_s(std::size_t frame) const { return static_cast<double>(frame) * frame_interval_s; }

  /// These carry the reported pose.
  Sweep sweep(std::size_t frame) const;
  Picture picture(std::size_t frame) const;

  /// In the scene's frame. With a return's `time_s`, it is the pose from which that was measured.
  Pose true_lidar_pose(std::size_t frame, double offset_s = 0) const;

  /// `scene` with the movers and the operator in it, and without what has yet to arrive.
  Scene scene_at(std::size_t frame) const;
};

/// Vehicle poses along the line y, every `spacing_m`, heading from `from_x` to `to_x`.
std::vector<Pose> straight_route(const Scene& scene, double from_x, double to_x, double spacing_m,
                                 double y = 0);

}  // namespace changedet::sim
