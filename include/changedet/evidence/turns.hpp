// Which surfels a scan is asked about while nothing near them is in doubt. Most of a map is as it
// was, so scans take it in turns, and ask about all of a block only where there is cause.
#pragma once

#include <cstdint>
#include <map>

#include "changedet/evidence/rays/placed_scan.hpp"

namespace changedet {

struct Turn {
  std::uint32_t number = 0;   ///< Among the scans of one lidar.
  bool is_fresh_view = true;  ///< No scan was taken near here just before.

  /// A quarter of a block's slots, spread over any plane or line in it. Four turns cover them all.
  std::uint64_t quarter() const {
    // Those whose x + y + z leaves each remainder by four.
    constexpr std::uint64_t kQuarters[] = {0x4812812412482481, 0x8124124824814812,
                                           0x1248248148128124, 0x2481481281241248};
    return kQuarters[number % 4];
  }

  /// A thing that has gone lets a whole scan through at many surfels, so a quarter of them find it.
  /// A thinned scan meets hardly one, so it is as well to take whole blocks in turn, which costs
  /// less.
  std::uint64_t slots(const SurfelBlock& block, const PlacedScan& scan) const {
    if (is_fresh_view) return kAllSlots;
    if (!scan.is_thinned()) return quarter();
    return (KeyHash{}(block.key) + number) % 4 == 0 ? kAllSlots : 0;
  }
};

/// Each lidar counts its own. Otherwise one of two would never get half of the turns.
class Turns {
 public:
  Turn next(std::uint32_t lidar, const PlacedScan& scan) {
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
