// All that a drive has seen of one change.
#pragma once

#include <algorithm>
#include <cstdint>

#include "changedet/objects/confidence.hpp"

namespace changedet {

struct TrackedVoxel : ChangedVoxel {
  int support = 0;  ///< Each scan that shows it adds one, and each that denies it takes one.
};

struct Track {
  static constexpr int kMostSupport = 4;

  std::uint64_t id = 0;  ///< For the owner to give, once it reports the track.
  ChangeKind kind = ChangeKind::appeared;
  VoxelGrid<TrackedVoxel> voxels;
  KeyBox box;
  std::uint64_t last_scan = 0, best_scan = 0;
  std::size_t best_size = 0;  ///< Of its largest piece.
  std::size_t refuted = 0;    ///< Voxels lost since the last sighting.
  Cues cues;                  ///< As of the last `summarise`.
  bool stale = true;

  /// Of today's scene, as against one that only the map has.
  bool present() const { return kind != ChangeKind::disappeared; }

  void add(const VoxelKey& key, const ChangedVoxel& voxel, int support) {
    TrackedVoxel& kept = voxels.at(key);
    if (kept.support == 0 || voxel.evidence >= kept.evidence)
      static_cast<ChangedVoxel&>(kept) = voxel;
    kept.support = std::min(kept.support + support, kMostSupport);
    box.extend(key);
    stale = true;
  }

  void summarise() {
    constexpr std::size_t kSample = 64;
    float sampled = 0, neighbours = 0, support = 0;
    for (std::size_t i = 0; i < voxels.size(); i += voxels.size() / kSample + 1) {
      neighbours += static_cast<float>(voxels.count_in(keys_around(voxels.key(i), 1)));
      support += static_cast<float>(voxels[i].support);
      ++sampled;
    }
    cues = cues_of(voxels);
    cues.neighbours = neighbours / sampled;
    cues.support = support / sampled;
    cues.refuted = static_cast<float>(refuted) / static_cast<float>(refuted + voxels.size());
    stale = false;
  }
};

}  // namespace changedet
