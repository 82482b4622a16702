// How much of the map within a drive's reach was really compared, and where its lidars were blind.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/map/local_map.hpp"

namespace changedet {

/// Marks the map's blocks within `range_m` of a sensor.
inline void mark_reach(SurfelGrid& map, const Lattice& at_sensor, float range_m) {
  for (SurfelBlock& block : map.blocks()) {
    if (!block.in_reach) block.in_reach = squared_norm(block.centre(at_sensor)) < square(range_m);
  }
}

/// Keeps two numbers for each tile. One that is passed twice counts by its better pass.
class SurfaceCoverage {
 public:
  /// Takes in blocks that are about to be unloaded.
  void add(const std::vector<SurfelBlock>& blocks) {
    std::map<TileKey, Tally, KeyOrder> visit;
    for (const SurfelBlock& block : blocks) {
      if (!block.in_reach) continue;
      Tally& tally = visit[tile_of(block.keys().min)];
      for (const Surfel& surfel : block.surfels) {
        tally.in_reach += static_cast<std::uint32_t>(surfel.own.solid());
        tally.compared += static_cast<std::uint32_t>(surfel.own.solid() && surfel.other.any());
      }
    }
    for (const auto& [key, tally] : visit) {
      Tally& best = tiles_[key];
      best = {std::max(best.in_reach, tally.in_reach), std::max(best.compared, tally.compared)};
    }
  }

  /// With the blocks that are loaded now.
  double share(const SurfelGrid& loaded) const {
    SurfaceCoverage all = *this;
    all.add(loaded.blocks());
    double in_reach = 0, compared = 0;
    for (const auto& [key, tally] : all.tiles_) {
      in_reach += tally.in_reach;
      compared += tally.compared;
    }
    return in_reach > 0 ? compared / in_reach : 0;
  }

 private:
  struct Tally {
    std::uint32_t in_reach = 0, compared = 0;
  };

  std::map<TileKey, Tally, KeyOrder> tiles_;
};

/// Compares the sectors in which a lidar has returns with those of the map's keyframes near it.
class SectorCoverage {
 public:
  void add(std::uint32_t lidar, const Keyframe& scan, Span<const Keyframe> mapped,
           double voxel_size_m) {
    constexpr double kSamePlaceVoxels = 25, kSameAxis = 0.7;
    // Of several lidars, the one that looks most nearly the same way.
    const Keyframe* nearest = nullptr;
    const auto unlikeness = [&](const Keyframe& keyframe) {
      return (keyframe.pose.inverse() * scan.pose).angle_rad() +
             static_cast<double>(count_bits(keyframe.field ^ scan.field));
    };
    for (const Keyframe& keyframe : mapped) {
      // Sectors about different axes cannot be compared.
      const Pose step = keyframe.pose.inverse() * scan.pose;
      if (norm(step.translation) > kSamePlaceVoxels * voxel_size_m ||
          step.rotation[2].z < kSameAxis)
        continue;
      if (nearest == nullptr || unlikeness(keyframe) < unlikeness(*nearest)) nearest = &keyframe;
    }
    for (int sector = 0; nearest != nullptr && sector < kFieldSectors; ++sector) {
      const std::uint64_t bands = std::uint64_t{0x0001000100010001} << sector;
      if ((nearest->field & bands) == 0) continue;
      ++lidars_[lidar][sector].expected;
      lidars_[lidar][sector].empty += static_cast<std::uint32_t>((scan.field & bands) == 0);
    }
  }

  /// Those that were empty in most of the scans that should have filled them.
  std::vector<BlockedSector> blocked() const {
    constexpr double kSectorDeg = 360.0 / kFieldSectors;
    std::vector<BlockedSector> runs;
    for (const auto& [lidar, sectors] : lidars_) {
      for (int turn = 0; turn < kFieldSectors; ++turn) {
        const Tally& tally = sectors[(turn + kFieldSectors / 2) % kFieldSectors];
        if (2 * tally.empty <= tally.expected) continue;
        if (runs.empty() || runs.back().lidar != lidar || runs.back().to_deg != turn * kSectorDeg)
          runs.push_back({lidar, turn * kSectorDeg, 0});
        runs.back().to_deg = (turn + 1) * kSectorDeg;
      }
    }
    return runs;
  }

 private:
  struct Tally {
    std::uint32_t expected = 0, empty = 0;
  };

  std::map<std::uint32_t, std::array<Tally, kFieldSectors>> lidars_;
};

}  // namespace changedet
