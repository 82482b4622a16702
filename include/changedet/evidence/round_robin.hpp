// Round-robin choice of the surfels that a scan probes in blocks without evidence. Most of a map is
// unchanged, so each scan probes a quarter, and a whole block only where there is cause.
#pragma once

#include <cstdint>
#include <map>

#include "changedet/evidence/rays/placed_scan.hpp"

namespace changedet {

struct RoundRobinStep {
  std::uint32_t number = 0;   ///< Among the scans of one lidar.
  bool is_fresh_view = true;  ///< No scan was taken near here just before.

  /// A quarter of a block's slots, spread over any plane or line in it. Four steps cover them all.
  std::uint64_t quarter() const {
    // Those whose x + y + z leaves each remainder by four.
    constexpr std::uint64_t kQuarters[] = {0x4812812412482481, 0x8124124824814812,
                                           0x1248248148128124, 0x2481481281241248};
    return kQuarters[number % 4];
  }

  /// A removed object gives passes at many surfels of a full scan, so a quarter of them detect it.
  /// A thinned scan gives hardly one, so it probes every fourth block in full, which is cheaper.
  std::uint64_t slots(const SurfelBlock& block, const PlacedScan& scan) const {
    if (is_fresh_view) return kAllSlots;
    if (!scan.is_thinned()) return quarter();
    return (KeyHash{}(block.key) + number) % 4 == 0 ? kAllSlots : 0;
  }
};

/// Each lidar has its own cycle. With a shared one, each of two would miss half of the slots.
class RoundRobin {
 public:
  RoundRobinStep next(std::uint32_t lidar, const PlacedScan& scan) {
    constexpr float kFreshViewVoxels = 40;
    const Vec3d& here = scan.map_from_sensor.translation;
    Last& last = lidars_[lidar];
    const bool is_fresh_view =
        last.number == 0 || norm(here - last.position) > kFreshViewVoxels * scan.tolerance.voxel_m;
    last = {last.number + 1, here};
    return {last.number, is_fresh_view};
  }

 private:
  struct Last {
    std::uint32_t number = 0;
    Vec3d position;
  };

  std::map<std::uint32_t, Last> lidars_;
};

}  // namespace changedet
