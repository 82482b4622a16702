// Samples the map's and the drive's points around each lidar change.
#pragma once

#include <cstdint>
#include <map>

#include "changedet/core/bytes.hpp"
#include "report/findings.hpp"
#include "report/point_spool.hpp"

namespace changedet::report {

/// Four signed bytes a point: x, y and z from the centre of the change's box, in units of
/// `reach_m` / 127, and 1 if the point is part of the change.
struct CloseUp {
  double reach_m = 0;
  Bytes before, after;
};

/// By change id. The changes share a budget of points; past 5,000, the least confident get none.
std::map<std::uint64_t, CloseUp> take_close_ups(const Findings& findings, const PointSpool& points);

}  // namespace changedet::report
