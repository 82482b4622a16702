// Finds groups of voxels that are unlike anything earlier in a drive (Neuman, Algorithm 1).
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/core/results.hpp"
#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/options.hpp"
#include "model/lidar_model.hpp"
#include "training/scan_features.hpp"

namespace changedet::training {

struct OnlineNoveltyOptions {
  std::uint64_t warm_up = 3;       ///< First scans, which are learned but not judged.
  std::uint64_t memory = 4096;     ///< Most voxels to remember.
  std::uint64_t least_voxels = 5;  ///< Smaller groups are not reported.
};

struct NovelObject {
  std::uint64_t id = 0;
  Box box;
  std::size_t voxels = 0;
};

struct ScanNovelty {
  std::vector<PointLabel> labels;
  std::vector<NovelObject> objects;
};

class OnlineNoveltyDetector {
 public:
  OnlineNoveltyDetector(const Options& options, const OnlineNoveltyOptions& novelty);

  ScanNovelty detect(const Scan& scan);

  std::uint64_t judged() const { return scans_ - std::min(scans_, options_.warm_up); }
  std::uint64_t object_count() const { return object_count_; }

 private:
  std::vector<std::uint32_t> find_and_learn(const std::vector<FeatureVector>& features);

  OnlineNoveltyOptions options_;
  double voxel_size_m_;
  LidarModel model_;
  FeatureExtractor extractor_;
  OnlineNovelty<Embedding> seen_;
  std::uint64_t scans_ = 0, object_count_ = 0;
};

}  // namespace changedet::training
