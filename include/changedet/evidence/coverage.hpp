// How much of the map within a drive's reach was really compared, and where its lidars were blind.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>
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

/// Keeps two numbers for each tile. A tile that is visited twice keeps its better coverage.
class SurfaceCoverage {
 public:
  /// What `is_ignored` holds for is not compared. It may be empty.
  explicit SurfaceCoverage(std::function<bool(const Vec3d&)> is_ignored = {},
                           double voxel_size_m = 0)
      : is_ignored_(std::move(is_ignored)), voxel_size_m_(voxel_size_m) {}

  /// Takes in blocks that are about to be unloaded.
  void add(const std::vector<SurfelBlock>& blocks) {
    std::map<TileKey, Tally, KeyOrder> visit;
    for (const SurfelBlock& block : blocks) {
      if (!block.in_reach) continue;
      Tally& tally = visit[tile_of(block.keys().min)];
      for (const Surfel& surfel : block.surfels) {
        tally.in_reach += static_cast<std::uint32_t>(surfel.own.solid());
        tally.compared += static_cast<std::uint32_t>(surfel.own.solid() && is_compared(surfel));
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

  bool is_compared(const Surfel& surfel) const {
    return surfel.other.any() &&
           !(is_ignored_ && is_ignored_(world_position(voxel_size_m_, surfel.key, surfel.voxel)));
  }

  std::function<bool(const Vec3d&)> is_ignored_;
  double voxel_size_m_;
  std::map<TileKey, Tally, KeyOrder> tiles_;
};

/// Where a drive went before its first scan was placed on the map, in the frame of its poses.
class UnplacedRoute {
 public:
  void extend(const Vec3d& position) {
    constexpr std::size_t kMostPoints = 1024;
    if (!points_.empty() && norm(position - points_.back()) < step_m_) return;
    if (points_.size() == kMostPoints) {
      for (std::size_t i = 0; i < kMostPoints / 2; ++i) points_[i] = points_[2 * i];
      points_.resize(kMostPoints / 2);
      step_m_ *= 2;
    }
    points_.push_back(position);
  }

  std::vector<Vec3d> take() { return std::exchange(points_, {}); }

 private:
  std::vector<Vec3d> points_;
  double step_m_ = 2;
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
    if (nearest == nullptr) return;
    const Sectors expected = sectors_of(*nearest->view), filled = sectors_of(*scan.view);
    std::array<Tally, kSectors>& tallies = lidars_[lidar];
    for (int sector = 0; sector < kSectors; ++sector) {
      tallies[sector].expected += static_cast<std::uint32_t>(expected[sector]);
      tallies[sector].empty += static_cast<std::uint32_t>(expected[sector] && !filled[sector]);
    }
  }

  /// Those that were empty in most of the scans that should have filled them. One sector alone is
  /// no wider than a doorway or a thinned scan's gaps, and is left out.
  std::vector<BlockedSector> blocked() const {
    constexpr double kSectorDeg = 360.0 / kSectors;
    std::vector<BlockedSector> runs;
    for (const auto& [lidar, sectors] : lidars_) {
      const auto is_empty = [&tallies = sectors](int sector) {
        const Tally& tally = tallies[(sector + kSectors) % kSectors];
        return 2 * tally.empty > tally.expected;
      };
      for (int sector = 0; sector < kSectors; ++sector) {
        if (!is_empty(sector) || !(is_empty(sector - 1) || is_empty(sector + 1))) continue;
        if (sector == 0 || !is_empty(sector - 1)) runs.push_back({lidar, sector * kSectorDeg, 0});
        runs.back().to_deg = (sector + 1) * kSectorDeg;
      }
    }
    return runs;
  }

 private:
  static constexpr int kSectors = 64;  // Anticlockwise from the sensor's x.
  using Sectors = std::bitset<kSectors>;

  struct Tally {
    std::uint32_t expected = 0, empty = 0;
  };

  /// Those that have a return.
  static Sectors sectors_of(const RangeView& view) {
    Sectors filled;
    for (int step = 0; step < RangeView::kColumns; ++step) {
      const int sector = step / (RangeView::kColumns / kSectors);
      const int column = RangeView::wrapped(step + RangeView::kColumns / 2);
      for (int row = view.first_row(); row < view.end_row() && !filled[sector];
           row += RangeView::kReachRows)
        filled[sector] = view.above(column, row) >= 0;
    }
    return filled;
  }

  std::map<std::uint32_t, std::array<Tally, kSectors>> lidars_;
};

}  // namespace changedet
