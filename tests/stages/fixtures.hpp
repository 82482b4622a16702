// Scans and surfels of scenes so simple that the right answer can be worked out by hand.
#pragma once

#include "changedet/evidence/counting.hpp"
#include "sim/sensors/lidar.hpp"
#include "sim/sites/props.hpp"
#include "support/catch.hpp"

namespace changedet::test {

inline constexpr float kVoxelM = 0.2F, kRangeM = 40, kNoiseM = 0.015F;
inline constexpr Voxel kCentred{{128, 128, 128}, 0, {}};

/// It sees 30 degrees up and down.
inline sim::Lidar wide_lidar(int beams = 32, int columns = 360) {
  return {sim::ScanPattern::spinning, beams, columns, -30, 30};
}

inline FilteredScan filtered(const sim::Sweep& sweep) {
  return filter_scan(sweep.scan(), 0.3F, kRangeM);
}

inline PlacedScan placed(const sim::Sweep& sweep) {
  return place_scan(filtered(sweep), sweep.world_from_sensor, kVoxelM, kNoiseM);
}

inline Keyframe keyframe_of(const PlacedScan& scan) {
  return {scan.map_from_sensor, field_of(*scan.view), scan.view};
}

inline sim::ThingId add_box(sim::Scene& scene, const Box& box) {
  return scene.add_at(sim::make_block(box.size().cast<float>()),
                      {box.centre().x, box.centre().y, box.min.z});
}

/// Puts a solid surfel at the middle of each voxel of `box`.
inline void fill(SurfelGrid& grid, const KeyBox& box) {
  for_each_key(box, [&](const VoxelKey& key) {
    Surfel& surfel = grid.at(key);
    surfel.voxel.offset = {128, 128, 128};
    surfel.own = RayCounts::of(10, 0);
  });
}

}  // namespace changedet::test
