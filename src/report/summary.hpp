// The last lines of the `map` and `detect` commands.
#pragma once

#include <filesystem>
#include <string>

#include "changedet/recorder.hpp"
#include "report/findings.hpp"

namespace changedet::report {

Summary summarise(const Findings& findings, const std::filesystem::path& report);

std::string describe_map(const std::filesystem::path& path, const MapInfo& info,
                         const MappingSummary& summary);

}  // namespace changedet::report
