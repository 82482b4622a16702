// Writes simulated drives as logs that the command reads.
#pragma once

#include <filesystem>

#include "sim/series.hpp"

namespace changedet::sim {

enum class LogKind {
  lidar,           ///< scans/, labels/ (SemanticKITTI), poses.txt and, for raw sweeps, times.txt
  coloured_lidar,  ///< The same with image_2/ and calib.txt, and so with KITTI's camera poses.
  camera,          ///< images/, objects/ and poses.txt
  merged_lidar,    ///< For a case only: before.pcd and after.pcd, and truth/objects.json.
};

/// objects/ holds 8-bit masks: each thing in view has its own value, and ground and sky have 0.
void write_log(const Drive& drive, LogKind kind, const std::filesystem::path& folder);

/// Writes the logs before/ and after/, and truth/ for the frames of after/.
///
/// Lidar: truth/NAME.label has 1 in the low half and the change's id in the high half for a point
/// on a change, objects.json lists the changes, and poses.txt and before_poses.txt have the true
/// poses. Camera: truth/NAME.png is 255 on a change, and 128 on one too small to count;
/// decoys/NAME.png is 255 on loose things that both visits show.
void write_case(const Scenario& scenario, LogKind kind, const std::filesystem::path& folder);

/// Writes the log before/, a log for each patrol from day001/, and truth/intruders.json.
void write_series(const ScenarioOptions& options, int patrols, LogKind kind,
                  const std::filesystem::path& folder);

}  // namespace changedet::sim
