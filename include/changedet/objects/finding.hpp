// A change as one scan's state of the counts shows it, before the tracker gives it an id.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/objects/confidence.hpp"

namespace changedet {

struct Finding {
  ChangeKind kind = ChangeKind::appeared;
  float confidence = 0;
  Cues cues{};
  std::vector<VoxelKey> present;  ///< The drive's surfels that are part of it.
  std::vector<VoxelKey> gone;     ///< The map's.
  Box box;
  std::size_t shown = 0;  ///< How many of its surfels the latest scan hit, or passed through.

  void add(const Surfel& surfel, std::vector<VoxelKey>& to, double voxel_size_m) {
    const Vec3d position = world_position(voxel_size_m, surfel.key, surfel.voxel);
    const Vec3d half{voxel_size_m / 2, voxel_size_m / 2, voxel_size_m / 2};
    to.push_back(surfel.key);
    box.extend(position - half);
    box.extend(position + half);
  }

  void absorb(const Finding& other) {
    for (auto keys : {&Finding::present, &Finding::gone}) {
      std::vector<VoxelKey>& own = this->*keys;
      own.insert(own.end(), (other.*keys).begin(), (other.*keys).end());
      std::sort(own.begin(), own.end(), KeyOrder{});
      own.erase(std::unique(own.begin(), own.end()), own.end());
    }
    box.extend(other.box.min);
    box.extend(other.box.max);
    confidence = std::max(confidence, other.confidence);
    shown += other.shown;
  }
};

}  // namespace changedet
