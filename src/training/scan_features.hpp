// Turns each scan of a drive into voxels with features, for training and for map-free novelty.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/lidar_options.hpp"
#include "changedet/voxel/feature_vector.hpp"
#include "changedet/voxel/voxel.hpp"

namespace changedet::training {

struct ScanFeatures {
  std::vector<Vec3d> centres;  ///< Of the voxels that the scan hit, in the world.
  std::vector<FeatureVector> features;
  std::vector<std::int32_t> voxel_of_point;  ///< -1 for a point that is invalid or out of range.
};

/// The voxels of the last few scans, newest first. Together they fill the gaps between beams.
struct RecentVoxels {
  std::array<VoxelGrid<Voxel>, 3> scans;

  /// A key comes once for each scan that hit it.
  template <class Visit>
  void for_each_voxel(const KeyBox& box, Visit&& visit) const {
    for (const VoxelGrid<Voxel>& scan : scans) {
      scan.for_each_in(box, [&](const VoxelKey& key, std::uint32_t i) { visit(key, scan[i]); });
    }
  }
};

class FeatureExtractor {
 public:
  explicit FeatureExtractor(LidarOptions options) : options_(std::move(options)) {}

  /// Scans come in the order of their drive, since features draw on the last few.
  ScanFeatures extract(const Scan& scan);

 private:
  LidarOptions options_;
  RecentVoxels recent_;
};

}  // namespace changedet::training
