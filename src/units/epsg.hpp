// The unit of length that an EPSG code stands for. PROJ knows it too, but links GPL libraries.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace changedet::epsg {

struct Unit {
  int code;
  double metres;
};

/// The coordinate systems from one code to another, and their unit's code.
struct Systems {
  int first, last, unit;
};

#include "units/epsg_codes.inc"

inline std::optional<double> metres_in_unit(int code) {
  for (const Unit& unit : kUnits) {
    if (unit.code == code) return unit.metres;
  }
  return std::nullopt;
}

/// Along a coordinate system's first axis. Empty for one that is newer than the table.
inline std::optional<double> metres_in_system(int code) {
  constexpr int kEndOfNewCodes = 20000;  // Codes are given out in order, up to the old UTM block.
  if (code > kNewestCode && code < kEndOfNewCodes) return std::nullopt;
  for (const Systems& systems : kNotInMetres) {
    if (systems.first <= code && code <= systems.last) return metres_in_unit(systems.unit);
  }
  return 1;
}

/// The same for "EPSG:2263", "epsg:2263+6360" or "urn:ogc:def:crs:EPSG::2263". Other names give 1.
inline double metres_in_named_system(std::string_view name) {
  if (name.find("EPSG") == name.npos && name.find("epsg") == name.npos) return 1;
  name = name.substr(0, name.find('+'));
  name.remove_prefix(name.find_last_of(":/") + 1);
  int code = 0;
  std::from_chars(name.data(), name.data() + name.size(), code);
  return metres_in_system(code).value_or(1);
}

}  // namespace changedet::epsg
