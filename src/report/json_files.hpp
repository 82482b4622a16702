// Reads the JSON that users hand back: an earlier result, and GeoJSON zones.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "changedet/changedet.hpp"

namespace changedet::report {

struct OpenIds {
  std::vector<std::uint64_t> ids;  ///< Rising.
  std::uint64_t last_id = 0;
};

/// The changes of a changes.json that are not resolved. Throws `bad_input`.
OpenIds read_open_ids(const std::filesystem::path& changes_json);

/// Throws `bad_input`.
std::vector<Zone> read_geojson(const std::filesystem::path& path, const std::string& name);

}  // namespace changedet::report
