// The units of a coordinate reference system, as GeoTIFF's keys or WKT give it.
#pragma once

#include <optional>
#include <string_view>

namespace changedet::io {

/// In metres. Empty where nothing is said, and NaN for a code that is not known.
struct StatedUnits {
  std::optional<double> horizontal_m, vertical_m;
};

/// From the GeoKeyDirectory and GeoDoubleParams records.
StatedUnits units_in_geo_keys(std::string_view keys, std::string_view doubles);

/// WKT 1, ESRI's dialect of it, or WKT 2.
StatedUnits units_in_wkt(std::string_view wkt);

}  // namespace changedet::io
