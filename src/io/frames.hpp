// Lists a folder's frames, and gives each its time and pose.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "changedet/core/pose.hpp"
#include "io/poses/poses.hpp"

namespace changedet::io {

struct FrameFile {
  std::string name;  ///< The file's, without its extension.
  std::filesystem::path path;
  std::optional<double> time_s{};
  std::optional<Pose> pose{};                          ///< Empty outside the trajectory.
  std::vector<std::filesystem::path> colour_images{};  ///< One for each exposure.
  bool merged = false;  ///< A cloud that was seen from several places, and so has no rays.
};

/// The files that `wanted` accepts, in natural order.
std::vector<FrameFile> list_frames(const std::filesystem::path& folder,
                                   bool (*wanted)(const std::filesystem::path&));

/// The frames' own times.txt, or else the log's.
std::optional<std::filesystem::path> find_times(const std::filesystem::path& log,
                                                const std::filesystem::path& frames_folder);

/// From the file if there is one, or else from the frames' names, if all of those are times.
/// With `by_number`, a file of another length than the list has the time of frame N in its row N.
void assign_times(const std::optional<std::filesystem::path>& times_file, bool by_number,
                  std::vector<FrameFile>& frames);

/// Says how they were matched. A frame outside the trajectory is left without a pose.
std::string match_poses(const Trajectory& trajectory, bool by_number,
                        std::vector<FrameFile>& frames);

}  // namespace changedet::io
