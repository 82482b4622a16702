// Finds groups of voxels that are unlike anything earlier in a drive (Neuman, Algorithm 1).
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/core/results.hpp"
#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/options.hpp"
#include "lidar/scan_describer.hpp"
#include "model/lidar_model.hpp"

namespace changedet::cli {

struct ScoutOptions {
  std::uint64_t warm_up = 3;       ///< First scans, which are learned but not judged.
  std::uint64_t memory = 4096;     ///< Most voxels to remember.
  std::uint64_t least_voxels = 5;  ///< Smaller groups are not reported.
};

struct Sighting {
  std::uint64_t id = 0;
  Box box;
  std::size_t voxels = 0;
};

struct ScanNovelty {
  std::vector<PointLabel> labels;
  std::vector<Sighting> sightings;
};

class NoveltyScout {
 public:
  NoveltyScout(const Options& options, const ScoutOptions& scout_options);

  ScanNovelty look(const Scan& scan);

  std::uint64_t judged() const { return scans_ - std::min(scans_, options_.warm_up); }
  std::uint64_t sightings() const { return sightings_; }

 private:
  std::vector<std::uint32_t> find_and_learn(const std::vector<FeatureVector>& features);

  ScoutOptions options_;
  double voxel_size_m_;
  LidarModel model_;
  lidar::ScanDescriber describer_;
  OnlineNovelty<Embedding> seen_;
  std::uint64_t scans_ = 0, sightings_ = 0;
};

}  // namespace changedet::cli
