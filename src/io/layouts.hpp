// The ways in which tools lay out a log: where its scans are, and where and how their poses are.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/frames.hpp"
#include "io/log_options.hpp"
#include "io/poses/slam_poses.hpp"

namespace changedet::io {

/// FAST-LIVO2's. It has a row for each scan, but a cloud may hold several scans.
inline constexpr std::string_view kFastLivoPoses = "lidar_poses.txt";

struct Layout {
  /// The pose file's path. `*` is any text, and `%` is the frame's name.
  std::string_view poses;
  std::string_view description;  ///< For the user. Empty where the file's rows say more.
  Matching matching = Matching::strict;
  Trajectory (*parse_all)(std::string_view) = nullptr;  ///< Null for `parse_poses`.
  KeyframePose (*parse_own)(std::string_view) = nullptr;
  std::string_view keyframe_cloud{};  ///< Set if each scan has a folder, with this file in it.
};

/// Where a list of frames has its poses.
struct PoseFiles {
  const Layout* layout = nullptr;
  std::filesystem::path path;  ///< The file, or with `own_file` the folder that `poses` starts in.
  std::optional<std::filesystem::path> times{};
};

struct ScanFiles {
  std::filesystem::path folder;
  std::vector<FrameFile> frames;  ///< Empty if the log has no scans. Or one merged cloud.
};

ScanFiles find_scans(const std::filesystem::path& log);

/// The first layout that fits. A file inside `frames_folder` comes before the log's.
std::optional<PoseFiles> find_poses(const std::filesystem::path& log,
                                    const std::filesystem::path& frames_folder,
                                    const std::vector<FrameFile>& frames,
                                    const LogOptions& options);

/// What `assign_poses` found.
struct PoseNotes {
  std::string description;
  bool order_assumed = false;    ///< Nothing said where the quaternions have their w.
  std::vector<Vec3d> positions;  ///< As written, before any interpolation or change of unit.
};

/// Gives each frame its time and its pose, in metres. One outside the trajectory gets no pose.
PoseNotes assign_poses(const PoseFiles& files, const LogOptions& options,
                       std::vector<FrameFile>& frames);

}  // namespace changedet::io
