// Two drives through one seeded site, with the truth about what changed between them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/camera.hpp"
#include "sim/lidar.hpp"
#include "sim/scene.hpp"

namespace changedet::sim {

/// The sensors of one drive, and the day it takes place on.
struct Visit {
  Lidar lidar;
  Camera camera;
  Weather weather;
  Lighting lighting;
};

/// Something that travels through the scene during a drive.
struct Mover {
  Thing thing;
  Vec3d start, step;  ///< `step` is for each frame; z is unused.
};

/// Frames are made on demand, and are the same each time.
struct Drive : Visit {
  Scene scene;
  std::vector<Pose> route;  ///< The true world-from-vehicle pose of each frame.
  std::vector<Mover> movers;
  Pose reported_from_world;  ///< The error, or the offset, in the poses that the robot reports.
  std::uint64_t seed = 0;

  std::size_t size() const { return route.size(); }

  /// These carry the reported pose.
  Sweep sweep(std::size_t frame) const;
  Picture picture(std::size_t frame) const;

  /// `scene` with the movers in it.
  Scene scene_at(std::size_t frame) const;
};

/// Vehicle poses along the line y, every `spacing_m`, heading from `from_x` to `to_x`.
std::vector<Pose> straight_route(const Scene& scene, double from_x, double to_x, double spacing_m,
                                 double y = 0);

enum class Event { appeared, disappeared, replaced, recoloured };
const char* name_of(Event event);

struct TrueChange {
  Event event = Event::appeared;
  std::string name;
  ThingId before = 0, after = 0;  ///< 0 on the visit that has nothing there.
  Box box;                        ///< In the map's frame, of the newer thing if there are two.
};

struct ScenarioOptions {
  std::uint64_t seed = 0;
  double length_m = 30;
  double spacing_m = 2;
  Terrain terrain;
  Visit before, after;

  /// Fewer are placed if the site has no room for them.
  int appeared = 5, disappeared = 3, replaced = 1, recoloured = 0, stayed = 3;
  double farthest_m = 9;  ///< Of those things from the middle of the road.
  int movers = 0;         ///< People and cars that pass during the first drive.

  bool opposite = false;  ///< The second drive runs the other way.
  double lane_shift_m = 0.4;
  double position_error_m = 0, yaw_error_deg = 0;  ///< Of the second drive's poses.
  Vec3d world_offset;                              ///< Added to all poses and boxes, as UTM would.
};

struct Scenario {
  Drive before, after;
  std::vector<TrueChange> changes;

  /// The change that a thing, as a return or a pixel of either drive names it, is part of; or null.
  const TrueChange* change_of(ThingId thing) const;
};

Scenario make_scenario(const ScenarioOptions& options = {});

}  // namespace changedet::sim
