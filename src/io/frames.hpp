// Lists a folder's frames, and gives each its time and pose.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "changedet/core/pose.hpp"
#include "io/poses/poses.hpp"

namespace changedet::io {

/// How the rows of a pose file belong to frames. Where both have times, it is always by those.
enum class Matching {
  strict,    ///< One row for each frame.
  thinned,   ///< Or by the numbers in the frames' names, if those end where the rows do.
  numbered,  ///< Or by those numbers in any case: the rows are a SLAM system's keyframes.
  own_file,  ///< Each frame has a pose file of its own.
};

struct FrameFile {
  std::string name;  ///< The file's, without its extension.
  std::filesystem::path path;
  std::optional<double> time_s{};
  std::optional<Pose> pose{};                          ///< Empty outside the trajectory.
  std::vector<std::filesystem::path> colour_images{};  ///< One for each exposure.
  bool merged = false;  ///< A cloud that was seen from several places, and so has no rays.
  std::vector<std::filesystem::path> tiles{};  ///< A merged cloud's files, if it has several.
};

/// One cloud in the world frame, from its file or its tiles.
FrameFile merged_cloud(const std::vector<std::filesystem::path>& files);

/// The files that `wanted` accepts, in natural order.
std::vector<FrameFile> list_frames(const std::filesystem::path& folder,
                                   bool (*wanted)(const std::filesystem::path&));

/// The frames' own times.txt, or else the log's.
std::optional<std::filesystem::path> find_times(const std::filesystem::path& log,
                                                const std::filesystem::path& frames_folder);

/// From the file if there is one, or else from the frames' names, if all of those are times.
void assign_times(const std::optional<std::filesystem::path>& times_file, Matching matching,
                  std::vector<FrameFile>& frames);

/// Says how they were matched. A frame outside the trajectory is left without a pose.
std::string match_poses(const Trajectory& trajectory, Matching matching,
                        std::vector<FrameFile>& frames);

}  // namespace changedet::io
