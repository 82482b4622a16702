// The lidar's findings in other tools' formats.
#pragma once

#include <filesystem>

#include "changedet/recorder.hpp"
#include "report/findings.hpp"
#include "report/point_spool.hpp"

namespace changedet::report {

/// The drive's points, and the map's where something disappeared, as a binary PLY.
void write_ply(const std::filesystem::path& path, const Findings& findings,
               const PointSpool& points, PlyColours colours);

/// The changes' footprints as a map that Nav2's map server loads for its keep-out filter.
void write_keep_out(const std::filesystem::path& pgm, const std::filesystem::path& yaml,
                    const std::vector<Change>& changes);

}  // namespace changedet::report
