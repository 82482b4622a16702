// The lidar's part of `Options`.
#pragma once

#include <string>

namespace changedet {

/// The thesis's three detectors, which neither align nor reason about visibility, and ours.
enum class Method { occupancy, voxel, segment, full };

struct LidarOptions {
  // Fixed when a map is made.
  double voxel_size_m = 0.2;  ///< The default is widened for a merged cloud that is too sparse.
  std::string model;          ///< A file from `changedet train`; empty for the built-in model.

  double min_range_m = 0.5;
  double max_range_m = 40;

  // How far off a drive's poses may be where it starts. Past these, the place is searched for.
  double pose_error_m = 2;
  double pose_error_deg = 5;

  Method method = Method::full;
  double novelty_threshold = 0.5;  ///< The thesis's gamma.
  double novelty_radius_m = 0.4;
  int seed_candidates = 12;     ///< k
  double smoothness = 0.25;     ///< lambda
  double vote_share = 0.45;     ///< eta
  double min_confidence = 0.3;  ///< A miss is taken to cost two false alarms.

  // Stages of `full`, which can be switched off to see what each adds.
  bool alignment = true;
  bool visibility = true;
  bool novelty = true;
  bool similarity = true;
  bool tracking = true;

  double body_radius_m = 1;  ///< How far the robot's own body reaches from the lidar.

  /// The poses are in the map's frame, so the map is not searched for the drive.
  bool poses_in_map_frame = false;

  bool is_voxel_size_chosen = false;  ///< Even if it is the default. `Options::set` notes this.
};

}  // namespace changedet
