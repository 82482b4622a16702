// Describes every voxel of each scan just as detection does, for training and map-free novelty.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/options.hpp"
#include "changedet/voxel/feature_vector.hpp"

namespace changedet::lidar {

struct DescribedScan {
  std::vector<Vec3d> centres;  ///< Of the voxels that the scan hit, in the world.
  std::vector<FeatureVector> features;
  std::vector<std::int32_t> voxel_of_point;  ///< -1 for a point that is invalid or out of range.
};

class ScanDescriber {
 public:
  explicit ScanDescriber(const Options& options);
  ~ScanDescriber();

  /// Scans come in the order of their drive, since features draw on the last few.
  DescribedScan describe(const Scan& scan);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace changedet::lidar
