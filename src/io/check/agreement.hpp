// Measures whether scans, placed by their poses, show one and the same scene.
//
// Overlap would not do: a lidar draws the same rings on the ground wherever it is, so its scans
// overlap best when they are wrongly laid on top of each other. What a wrong pose cannot avoid is
// to put surfaces where the other scan's rays passed freely.
#pragma once

#include <vector>

#include "changedet/core/pose.hpp"

namespace changedet::io {

/// Some of a scan's returns, as its file has them.
struct ScanSample {
  explicit ScanSample(std::vector<Vec3d> returns);

  std::vector<Vec3d> points;
  std::vector<Vec3d> probes;  ///< Thinned, so that what is near the sensor counts for no more.
  double spread = 0;          ///< The scene's size: the points' median distance from their middle.
};

struct PosedScan {
  const ScanSample& sample;
  Pose world_from_sensor;
  bool in_world = false;  ///< Its points are in the world's frame already.
};

/// Of the surface that both scans looked at, the share that one saw and the other saw through.
/// It is 1 if they have next to nothing in common.
double conflict(const PosedScan& a, const PosedScan& b);

/// Of the directions in which either scan has returns, the share in which both have. A sensor keeps
/// its field of view, so this falls when the rays are drawn from the wrong place.
double shared_view(const PosedScan& a, const PosedScan& b);

/// Whether two scans in the sensor's frame agree far better after some motion than with none.
/// Passers-by also make a still sensor's scans disagree, but no motion explains that.
bool motion_explains(const ScanSample& a, const ScanSample& b);

}  // namespace changedet::io
