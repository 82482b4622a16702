// Two short simulated drives, made once: between them a crate and a person came, and a car left.
#pragma once

#include <vector>

#include "changedet/changedet.hpp"
#include "sim/scenario.hpp"
#include "sim/sites/props.hpp"

namespace changedet::test {

struct Patrol {
  std::vector<sim::Sweep> before, after;
  Box crate, person, car;
};

/// A yard between two walls, from x = 0 to 12.
inline sim::Scene yard() {
  sim::Scene scene;
  for (int i = 0; i < 6; ++i) {
    const auto depth = static_cast<float>(1 + i % 3);
    scene.add(sim::make_block({3, depth, 3}), i * 4.5 - 6, 9, 0.1 * i);
    scene.add(sim::make_block({2.5F, 4 - depth, 2 + depth}), i * 5 - 7, -10, -0.15 * i);
  }
  return scene;
}

inline std::vector<sim::Sweep> drive_through(const sim::Scene& scene, std::uint64_t seed) {
  sim::Lidar lidar;
  lidar.columns = 540;
  std::vector<sim::Sweep> sweeps;
  for (const Pose& vehicle : sim::straight_route(scene, 0, 12, 1.5)) {
    sweeps.push_back(cast(scene, lidar, vehicle * lidar.vehicle_from_sensor(), ++seed));
  }
  return sweeps;
}

inline const Patrol& patrol() {
  static const Patrol made = [] {
    sim::Scene before = yard(), after = yard();
    Patrol drives;
    drives.car = before.bounds(before.add(sim::make_prop(sim::Prop::car), 7, -4.5));
    drives.crate = after.bounds(after.add(sim::make_block({1.2F, 1.2F, 1.2F}), 3, 4));
    drives.person = after.bounds(after.add(sim::make_prop(sim::Prop::person), 9, 3.5));
    drives.before = drive_through(before, 100);
    drives.after = drive_through(after, 200);
    return drives;
  }();
  return made;
}

}  // namespace changedet::test
