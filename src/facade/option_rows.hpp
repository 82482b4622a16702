// The one table of options: each row gives a key, its field, its range and its help.
#pragma once

#include "changedet/options.hpp"
#include "facade/camera_option_rows.hpp"

namespace changedet {

/// Calls `row(key, field, help)`, with `min, max` before the help for a number, and the names of
/// the values in order for an enum. A string field is a path.
template <class AnyOptions, class Row>
void for_each_option(AnyOptions& options, Row&& row) {
  auto& lidar = options.lidar;
  // clang-format off
  row("threads", options.threads, 1, 256, "Most threads to use");
  row("confirm_after_s", options.confirm_after_s, 0, 3600, "How long a change must stand in view to be confirmed");
  row("routine_patrols", options.routine_patrols, 0, 10000, "For how many patrols a spot remembers what came and went; 0 clears what is routine");

  row("voxel_size_m", lidar.voxel_size_m, 0.01, 2, "Side of a voxel; fixed when a map is made. A sparse cloud widens the default");
  row("model", lidar.model, "Model file from `changedet train`; fixed when a map is made");
  row("min_range_m", lidar.min_range_m, 0, 100, "Nearer points are left out");
  row("max_range_m", lidar.max_range_m, 1, 300, "Farther points are left out");
  row("body_radius_m", lidar.body_radius_m, 0, 3, "How far the robot's own body reaches from the lidar");
  row("pose_error_m", lidar.pose_error_m, 0, 20, "How far off the poses may be; past this, the place is searched for");
  row("pose_error_deg", lidar.pose_error_deg, 0, 30, "How far the poses may be turned");
  row("poses_in_map_frame", lidar.poses_in_map_frame, "The poses are in the map's frame, so never search the map for the drive");
  row("method", lidar.method, {"occupancy", "voxel", "segment", "full"}, "Lidar detector: the full pipeline, or one of three simpler ones from Neuman's thesis");
  row("novelty_threshold", lidar.novelty_threshold, 0, 1000, "Kernel sum below which a voxel is novel (gamma). Method full tests only recoloured surfaces, and things inside one that has gone");
  row("novelty_radius_m", lidar.novelty_radius_m, 0, 5, "Reach of the kernel sum that novelty_threshold tests; shrinks with voxels under 0.2 m");
  row("seed_candidates", lidar.seed_candidates, 1, 1000, "Candidates for each seed of a segment (k)");
  row("smoothness", lidar.smoothness, 0, 100, "Weight of the graph cut's pair term (lambda)");
  row("vote_share", lidar.vote_share, 0, 1, "Share of novel voxels that makes a segment novel (eta). Method full uses it only with novelty_threshold, but 0 also turns off the scorer's vote cue");
  row("min_confidence", lidar.min_confidence, 0, 1, "Less certain changes are not reported");
  row("alignment", lidar.alignment, "Correct each scan's pose against the map");
  row("visibility", lidar.visibility, "Reason about what each visit could see");
  row("novelty", lidar.novelty, "Use kernel novelty");
  row("similarity", lidar.similarity, "Weigh the cut's edges by the similarity model");
  row("tracking", lidar.tracking, "Gather evidence for a change across scans");
  // clang-format on
  for_each_camera_option(options.camera, row);
}

}  // namespace changedet
