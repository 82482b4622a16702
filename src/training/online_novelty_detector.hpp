// Finds groups of voxels that are unlike anything earlier in a drive (Neuman, Algorithm 1).
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/core/results.hpp"
#include "changedet/options.hpp"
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
  ~OnlineNoveltyDetector();

  ScanNovelty detect(const Scan& scan);

  std::uint64_t judged() const { return scans_ - std::min(scans_, options_.warm_up); }
  std::uint64_t object_count() const { return object_count_; }

 private:
  struct Memory;

  OnlineNoveltyOptions options_;
  double voxel_size_m_;
  FeatureExtractor extractor_;
  std::unique_ptr<Memory> memory_;
  std::uint64_t scans_ = 0, object_count_ = 0;
};

}  // namespace changedet::training
