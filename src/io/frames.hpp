// Lists a folder's frames, and gives each its time and pose.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "changedet/core/pose.hpp"

namespace changedet::io {

struct FrameFile {
  std::string name;  ///< The file's, without its extension.
  std::filesystem::path path;
  std::optional<double> time_s;
  std::optional<Pose> pose;                          ///< Empty outside the trajectory.
  std::vector<std::filesystem::path> colour_images;  ///< One for each exposure.
};

/// The files that `wanted` accepts, in natural order.
std::vector<FrameFile> list_frames(const std::filesystem::path& folder,
                                   bool (*wanted)(const std::filesystem::path&));

/// From the file if there is one, or else from the frames' names, if all of those are times.
void assign_times(const std::optional<std::filesystem::path>& times_file,
                  std::vector<FrameFile>& frames);

/// Says how the file was read. A frame outside a timed trajectory is left without a pose.
std::string assign_poses(const std::filesystem::path& poses_file, std::vector<FrameFile>& frames);

}  // namespace changedet::io
