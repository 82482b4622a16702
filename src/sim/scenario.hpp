// Two drives through one seeded site, with the truth about what changed between them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/drive.hpp"
#include "sim/sites/site.hpp"

namespace changedet::sim {

enum class TrueEvent { appeared, disappeared, replaced, recoloured };
const char* name_of(TrueEvent event);

struct TrueChange {
  TrueEvent event = TrueEvent::appeared;
  std::string name;
  ThingId before = 0, after = 0;  ///< 0 on the visit that has nothing there.
  Box box;                        ///< In the map's frame, of the newer thing if there are two.
};

struct ScenarioOptions {
  std::uint64_t seed = 0;
  SiteKind site = SiteKind::street;
  double length_m = 30;  ///< Of the street, or of a circuit's long side.
  double spacing_m = 2;
  double speed_mps = 2;
  /// In each drive, for as many laps as that takes. 0 is one lap, or one way along the street.
  int scans = 0;
  Terrain terrain;  ///< Out of doors.
  Visit before, after;

  /// Fewer are placed if the site has no room for them.
  int appeared = 5, disappeared = 3, replaced = 1, recoloured = 0, stayed = 3;
  int small = 0;          ///< Boxes and balls of 20 to 45 cm, which come and go in turn.
  int panels = 0;         ///< Boards and cabinets on walls, which do the same.
  int buildings = 0;      ///< Of those along the street, which are built or razed in turn.
  bool arriving = false;  ///< What appears does so during the second drive.
  double farthest_m = 9;  ///< Of those things from the middle of the street.
  int rows = 0;  ///< Of large things close together, which come and go in turn. On the street only.
  int crowd = 0;   ///< People who wander all over the street during the first drive.
  int movers = 0;  ///< People and cars that pass along the street during the first drive.

  /// The share of their leaves that the site's trees and bushes have on each drive. Crowns shrink
  /// with it.
  double leaves_before = 1, leaves_after = 1;

  bool opposite = false;  ///< The second drive runs the other way.
  double lane_shift_m = 0.4;
  double position_error_m = 0, yaw_error_deg = 0;  ///< Of the second drive's poses.
  Vec3d world_offset;                              ///< Added to all poses and boxes, as UTM would.
  /// The second drive's poses start at the origin, with a seeded heading.
  bool odometry_from_zero = false;
};

struct Scenario {
  Drive before, after;
  std::vector<TrueChange> changes;

  /// The change that a thing, as a return or a pixel of either drive names it, is part of; or null.
  const TrueChange* change_of(ThingId thing) const;

  /// The pose in the map's frame that a scan of the second drive should be given.
  Pose true_pose(std::size_t frame) const {
    return before.reported_from_world * after.true_lidar_pose(frame);
  }
};

/// Throws `invalid_argument` if the options do not suit the site.
Scenario make_scenario(const ScenarioOptions& options = {});

}  // namespace changedet::sim
