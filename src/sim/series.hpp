// A series of patrols of one car park. Cars, doors and a load of pallets come and go every day,
// and now and then there is something that does not belong.
#pragma once

#include <optional>
#include <string>

#include "sim/scenario.hpp"

namespace changedet::sim {

struct Intruder {
  std::string name;  ///< What and where, such as "person in a bay".
  Box box;
};

struct DayOfPatrol {
  Drive drive;
  std::optional<Intruder> intruder;
};

/// The first day with an intruder. From then on every second day has one.
inline constexpr int kFirstIntrusion = 10;

/// Day 0 is the mapping drive. Of `options` it takes the seed, the length, the spacing, the speed,
/// the terrain and the two visits, and each day's lane is within `lane_shift_m` of the middle.
/// Throws `invalid_argument` if the length does not suit a car park.
DayOfPatrol make_day(const ScenarioOptions& options, int day);

}  // namespace changedet::sim
