// The usual reading of a log's scans and poses, and the others that its files would allow.
#pragma once

#include <filesystem>
#include <optional>

#include "io/check/reading.hpp"
#include "io/layouts.hpp"
#include "io/poses/calibration.hpp"

namespace changedet::io {

/// Whether the poses are camera 0's, as those in KITTI's own poses.txt are. One inside a folder of
/// frames, or a SLAM system's, is not taken to be.
bool follows_camera(const std::filesystem::path& log, const PoseFiles& poses, bool calibrated,
                    const LogOptions& options);

/// From the log's pose files, or else from its PCDs' VIEWPOINT. Empty if it has neither.
std::optional<ReadingChoice> list_readings(const std::filesystem::path& log, const ScanFiles& scans,
                                           const std::optional<Calibration>& calibration,
                                           const LogOptions& options);

}  // namespace changedet::io
