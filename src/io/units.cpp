#include "io/units.hpp"

#include <cmath>

#include "io/file.hpp"
#include "io/text.hpp"

namespace changedet::io {
namespace {

bool is_unit(double metres) { return std::isnormal(metres) && metres > 0; }

std::string unit_name(double metres) {
  const auto is = [&](LengthUnit unit) { return std::abs(metres / metres_in(unit) - 1) < 1e-6; };
  if (is(LengthUnit::m)) return "metres";
  if (is(LengthUnit::ft)) return "feet";
  return is(LengthUnit::us_ft) ? "US survey feet" : "units of " + in_short(metres) + " m";
}

}  // namespace

std::string convert_to_metres(const LogOptions& options, Cloud& cloud) {
  const auto [stated_horizontal_m, stated_vertical_m] = cloud.units;
  const bool given = options.units != LengthUnit::automatic;
  const bool height_given = options.height_units != LengthUnit::automatic;
  // --units also sets the heights, unless the file gives those a unit of their own.
  const bool own_height = stated_vertical_m && (!given || stated_vertical_m != stated_horizontal_m);
  const double horizontal_m = given ? metres_in(options.units) : stated_horizontal_m.value_or(1);
  const double vertical_m = height_given ? metres_in(options.height_units)
                            : own_height ? *stated_vertical_m
                                         : horizontal_m;
  if (!is_unit(horizontal_m)) fail("its coordinate system's unit is not known; give --units");
  if (!is_unit(vertical_m)) fail("the unit of its heights is not known; give --height-units");
  if (horizontal_m == 1 && vertical_m == 1) return {};
  cloud.scale(horizontal_m, vertical_m);
  if (given && (height_given || !own_height)) return {};
  return "read with x and y in " + unit_name(horizontal_m) + " and heights in " +
         unit_name(vertical_m) + "; results are in metres";
}

}  // namespace changedet::io
