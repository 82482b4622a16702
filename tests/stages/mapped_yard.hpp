// A walled yard with no symmetry, and its map.
#pragma once

#include "changedet/lidar/map_writer.hpp"
#include "stages/fixtures.hpp"

namespace changedet::test {

/// The shed is in the map. The van is not, and stands where the map saw free space.
inline const Box kYardShed{{3, 3, 0}, {6, 5, 2.5}}, kYardVan{{-5, -4.5, 0}, {-1, -2.9, 2}};
inline const Pose kInYard = Pose::from_yaw(0.3, {0.7, 0.4, 1.5});

inline sim::Scene yard_with(const std::vector<Box>& things) {
  sim::Scene scene;
  for (const Box& wall : std::vector<Box>{{{-9, -7, 0}, {-8.5, 8, 5}},
                                          {{10.1, -7, 0}, {11, 8, 5}},
                                          {{-9, -7, 0}, {11, -6.3, 5}},
                                          {{-9, 7.3, 0}, {11, 8, 5}},
                                          {{-9, 2.5, 0}, {-4.5, 8, 5}}})
    add_box(scene, wall);
  for (const Box& thing : things) add_box(scene, thing);
  return scene;
}

inline const MemoryMap& yard_map() {
  static const MemoryMap map = [] {
    const sim::Scene scene = yard_with({kYardShed});
    MemoryMap store(kVoxelM);
    MapWriter writer(store, {kRangeM});
    for (int i = 0; i < 9; ++i) {
      const Pose pose = Pose::from_translation({1.2 * i - 5, 0, 1.3 + 0.05 * i});
      writer.add(placed(sim::cast(scene, wide_lidar(), pose, i)), 0, 0.5 * i, nullptr);
    }
    writer.finish();
    return store;
  }();
  return map;
}

}  // namespace changedet::test
