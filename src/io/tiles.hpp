// A merged cloud that comes as several files in one frame.
#pragma once

#include <vector>

#include "io/clouds/cloud.hpp"
#include "io/frames.hpp"
#include "io/log_options.hpp"

namespace changedet::io {

/// Whether clouds that have no poses are parts of one. Scans would all lie around the origin.
bool are_tiles(const std::vector<FrameFile>& files, const LogOptions& options);

/// Keeps the points' order, and the fields that all tiles have.
Cloud join_tiles(std::vector<Cloud> tiles);

}  // namespace changedet::io
