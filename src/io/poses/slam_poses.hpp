// Poses in the forms that particular SLAM systems and data sets save.
#pragma once

#include <optional>
#include <string_view>

#include "io/poses/poses.hpp"

namespace changedet::io {

/// The vertices of a g2o graph, in three dimensions or two.
Trajectory parse_g2o(std::string_view text);

/// BALM's alidarPose.csv: 4x4 matrices, each with its time in place of the last 1.
Trajectory parse_balm_poses(std::string_view text);

/// HBA's pose.json, which is no JSON: rows of `x y z qw qx qy qz`.
Trajectory parse_hba_poses(std::string_view text);

/// LIO-SAM's transformations.pcd: a point for each keyframe, with roll, pitch, yaw and time.
Trajectory parse_lio_sam_poses(std::string_view bytes);

/// NCLT's ground truth: rows of `microseconds x y z roll pitch yaw`.
Trajectory parse_nclt_poses(std::string_view text);

struct KeyframePose {
  Pose pose;
  std::optional<double> time_s{};
  bool merged = false;  ///< Its points were seen from several places.
};

/// A file that holds one pose, in any form that `parse_poses` reads.
KeyframePose parse_single_pose(std::string_view text);

/// hdl_graph_slam's `data`.
KeyframePose parse_hdl_keyframe(std::string_view text);

/// GLIM's `data.txt`.
KeyframePose parse_glim_submap(std::string_view text);

}  // namespace changedet::io
