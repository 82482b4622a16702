// 64-beam drives of any length, from one period of a street that repeats.
#pragma once

#include <cstring>

#include "changedet/core/random.hpp"
#include "output/files.hpp"
#include "sim/sensors/lidar.hpp"
#include "sim/sites/props.hpp"
#include "sim/sites/street.hpp"

namespace changedet::bench {

inline constexpr int kPeriodM = sim::Ground::kPeriodM;

inline sim::Sweep cast_from(const sim::Scene& scene, double x, double y, std::uint64_t seed) {
  const sim::Lidar lidar = sim::Lidar::beams64();
  return sim::cast(scene, lidar, scene.vehicle_pose(x, y) * lidar.vehicle_from_sensor(), seed);
}

/// Its scans wait on disk, where they do not count as the library's memory.
class EndlessDrive {
 public:
  /// The second runs a little to the side, and meets two new things in each period.
  enum Visit { first, second };

  EndlessDrive(std::filesystem::path folder, Visit visit, int spacing_m)
      : folder_(std::move(folder)), poses_(kPeriodM) {
    sim::Scene scene = sim::make_repeating_street(0);
    for (int x = -kPeriodM; x <= kPeriodM && visit == second; x += kPeriodM) {
      scene.add(sim::make_prop(sim::Prop::person), x + 30, 2.4);
      scene.add(sim::make_prop(sim::Prop::crate), x + 95, -2.2);
    }
    for (int x = 0; x < kPeriodM; x += spacing_m) {
      const double shift = visit == second ? 0.4 : 0;
      const sim::Sweep sweep = cast_from(scene, x + shift, shift, 2 * x + visit);
      output::write_file(folder_ / std::to_string(x), sweep.points);
      poses_[x] = sweep.world_from_sensor;
    }
  }

  /// `x` is a multiple of the spacing.
  sim::Sweep sweep_at(int x) const {
    const int phase = x % kPeriodM;
    const Bytes bytes = output::read_file(folder_ / std::to_string(phase));
    sim::Sweep sweep{std::vector<sim::Return>(bytes.size() / sizeof(sim::Return)), poses_[phase]};
    std::memcpy(sweep.points.data(), bytes.data(), bytes.size());
    sweep.world_from_sensor.translation.x += x - phase;
    return sweep;
  }

 private:
  std::filesystem::path folder_;
  std::vector<Pose> poses_;
};

/// Each has fresh noise and gusts, and a reported pose that wanders by millimetres.
inline sim::Sweep standing_sweep(int index) {
  static const sim::Scene scene = sim::make_repeating_street(0);
  sim::Sweep sweep = cast_from(scene, 20, 0, index);
  Random random(index);
  sweep.world_from_sensor.translation += Vec3d{random.normal(), random.normal(), 0} * 0.003;
  return sweep;
}

}  // namespace changedet::bench
