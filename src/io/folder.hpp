// Finds a log's files, whatever their letter case and whatever else lies among them.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace changedet::io {

/// A frame's name: the file's, without `.bin`, `.pcd.bin` and the like.
std::string frame_name(const std::filesystem::path& file);

/// Without hidden files, and in natural order: `pose2` before `pose10`, `1.25` before `1.5`.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

/// The entry with one of these lower-case names. To have several is an error.
std::optional<std::filesystem::path> find_entry(const std::filesystem::path& folder,
                                                std::initializer_list<std::string_view> names);

}  // namespace changedet::io
