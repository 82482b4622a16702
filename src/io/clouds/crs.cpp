#include "io/clouds/crs.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "changedet/core/limits.hpp"
#include "io/clouds/table.hpp"
#include "io/file.hpp"
#include "units/epsg.hpp"

namespace changedet::io {
namespace {

constexpr int kUndefined = 0, kUserDefined = 32767;

class GeoKeys {
 public:
  GeoKeys(std::string_view keys, std::string_view doubles) : keys_(keys), doubles_(doubles) {}

  // A key's own unit overrides that of its coordinate system.
  std::optional<double> horizontal_m() const {
    constexpr int kProjectedSystem = 3072, kLinearUnit = 3076, kLinearUnitSize = 3077;
    if (is_code(value_of(kLinearUnit))) return unit(kLinearUnit);
    if (const auto index = find(kLinearUnitSize); index && (*index + 1) * 8 <= doubles_.size())
      return read_scalar(&doubles_[*index * 8], Scalar::f64);
    return system(kProjectedSystem);
  }

  std::optional<double> vertical_m() const {
    constexpr int kVerticalSystem = 4096, kVerticalUnit = 4099;
    if (is_code(value_of(kVerticalUnit))) return unit(kVerticalUnit);
    // GeoTIFF 1.0 has ellipsoids and datums here, which have no unit.
    const int code = value_of(kVerticalSystem);
    return code > 5000 && code < 5200 ? std::nullopt : system(kVerticalSystem);
  }

 private:
  static bool is_code(int value) { return value != kUndefined && value < kUserDefined; }

  // After a header of the same size, each entry is four shorts: key, location, count and value.
  std::optional<std::size_t> find(int key) const {
    for (std::size_t at = 8; at + 8 <= keys_.size(); at += 8) {
      if (read_scalar(&keys_[at], Scalar::u16) == key)
        return static_cast<std::size_t>(read_scalar(&keys_[at + 6], Scalar::u16));
    }
    return std::nullopt;
  }

  int value_of(int key) const { return static_cast<int>(find(key).value_or(kUndefined)); }

  double unit(int key) const { return epsg::metres_in_unit(value_of(key)).value_or(NAN); }

  std::optional<double> system(int key) const {
    if (!is_code(value_of(key))) return std::nullopt;
    return epsg::metres_in_system(value_of(key)).value_or(NAN);
  }

  std::string_view keys_, doubles_;
};

// A keyword and the bare values read so far in its brackets. Quoted text is left out.
struct WktNode {
  std::string keyword;
  std::vector<std::string> values{};

  bool is(std::initializer_list<std::string_view> names) const {
    return std::find(names.begin(), names.end(), keyword) != names.end();
  }
};

// Ellipsoids and a projection's parameters have units too, which are not the coordinates'.
void take_unit(const std::vector<WktNode>& path, StatedUnits& units) {
  const WktNode& unit = path.back();
  if (path.size() < 2 || !unit.is({"unit", "lengthunit"}) || unit.values.empty()) return;
  const WktNode& parent = path[path.size() - 2];
  const bool of_axis = parent.is({"axis"}) && path.size() > 2;
  const WktNode& system = of_axis ? path[path.size() - 3] : parent;
  const double metres = to_number(unit.values[0]).value_or(NAN);
  if (system.is({"vert_cs", "vertcs", "vertcrs", "verticalcrs"}) ||
      (of_axis && !parent.values.empty() && parent.values[0] == "up")) {
    units.vertical_m = units.vertical_m.value_or(metres);
  } else if (system.is({"projcs", "projcrs", "projectedcrs", "local_cs", "engcrs", "engineeringcrs",
                        "geoccs"})) {
    units.horizontal_m = units.horizontal_m.value_or(metres);
  }
}

}  // namespace

StatedUnits units_in_geo_keys(std::string_view keys, std::string_view doubles) {
  const GeoKeys geo_keys(keys, doubles);
  return {geo_keys.horizontal_m(), geo_keys.vertical_m()};
}

StatedUnits units_in_wkt(std::string_view wkt) {
  StatedUnits units;
  std::vector<WktNode> path;
  std::string word;
  bool quoted = false;
  for (const char c : lower_case(wkt.substr(0, limits::kLineBytes))) {
    quoted = quoted != (c == '"');
    if (quoted || c == '"' || static_cast<unsigned char>(c) <= ' ') continue;
    const bool opens = c == '[' || c == '(', closes = c == ']' || c == ')';
    if (!opens && !closes && c != ',') {
      word += c;
      continue;
    }
    if (opens) {
      path.push_back({word});
    } else if (!path.empty() && !word.empty()) {
      path.back().values.push_back(word);
    }
    word.clear();
    if (!closes || path.empty()) continue;
    take_unit(path, units);
    path.pop_back();
  }
  return units;
}

}  // namespace changedet::io
