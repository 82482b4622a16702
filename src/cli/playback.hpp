// Plays logs into a mapper or a detector, for the commands that do either.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "changedet/changedet.hpp"
#include "changedet/recorder.hpp"
#include "cli/command.hpp"
#include "io/log.hpp"

namespace changedet::cli {

/// The flags that say how to read a log.
void declare_log_options(Command& command, io::LogOptions* options);

/// Opens a log and tells the user how it was read.
io::Log open_log(const std::filesystem::path& folder, const io::LogOptions& options = {});

/// A source is a merged cloud or a log. Several logs are several lidars on one drive.
Map make_map(const std::vector<std::filesystem::path>& sources, const std::filesystem::path& path,
             const Options& options = {}, WriteMode mode = WriteMode::create,
             const io::LogOptions& log_options = {}, MappingSummary* summary = nullptr);

/// Compares one drive with the map and writes the result folder.
Summary detect_changes(const Map& map, const std::vector<std::filesystem::path>& logs,
                       const std::filesystem::path& folder, const Options& options = {},
                       const Exports& exports = {}, const io::LogOptions& log_options = {},
                       const History& since = {});

}  // namespace changedet::cli
