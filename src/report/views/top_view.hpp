// Draws the site around the route from above: what stands there, and where the drive compared it.
#pragma once

#include <vector>

#include "changedet/core/bytes.hpp"
#include "report/findings.hpp"
#include "report/point_spool.hpp"
#include "report/views/site_cloud.hpp"

namespace changedet::report {

/// A square picture, transparent where nothing was compared and the map holds nothing upright.
struct ViewTile {
  double min_x = 0, min_y = 0, side_m = 0;
  Bytes png;
};

/// A longer route gets a coarser view, so that its size is bounded. `site` gets the mapped points
/// that are read for it.
std::vector<ViewTile> draw_top_view(const Findings& findings, const PointSpool& points,
                                    SiteCloud& site);

}  // namespace changedet::report
