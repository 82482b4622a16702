// Small scenarios with light scans, for tests. Change any field, and give it to `make_scenario`.
#pragma once

#include "sim/scenario.hpp"

namespace changedet::sim {

/// One lap of a short site, in scans of at most 11,520 points.
inline ScenarioOptions small_site(SiteKind site, std::uint64_t seed = 0) {
  ScenarioOptions options;
  options.site = site;
  options.seed = seed;
  options.length_m = site == SiteKind::two_storey ? 20 : 14;
  options.spacing_m = site == SiteKind::two_storey ? 2 : 1.5;
  options.speed_mps = 1;
  options.appeared = 3;
  options.disappeared = options.stayed = 2;
  options.replaced = 0;
  for (Visit* visit : {&options.before, &options.after}) {
    visit->lidar.columns = 360;
    if (site == SiteKind::street) continue;
    visit->lidar.mount_height_m = 1.2;
    visit->lidar.highest_deg = 30;  // To see the ceiling, or the canopy.
    if (site == SiteKind::forest) visit->weather.wind_m = 0.1;
  }
  return options;
}

/// Two drives of 500 scans of about 3,000 points, lap after lap.
inline ScenarioOptions long_drive(SiteKind site, std::uint64_t seed = 0) {
  ScenarioOptions options = small_site(site, seed);
  options.scans = 500;
  options.spacing_m = 0.5;
  options.before.lidar.ray_share = options.after.lidar.ray_share = 0.3;
  return options;
}

}  // namespace changedet::sim
