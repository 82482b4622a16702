// What one scan shows of one change.
#pragma once

#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/objects/grouping.hpp"
#include "changedet/voxel/voxel.hpp"

namespace changedet {

/// All but the height lie in 0..1.
struct ChangedVoxel {
  Voxel voxel;
  float height_m = 0;
  float evidence = 1;  ///< How surely the other visit differs here.
  float gap = 1;       ///< To the other visit's nearest voxel above the ground; 1 is wide.
  float solidity = 1;  ///< The share of the rays around it that end on it.
  float novelty = 1;   ///< The share of its piece that kernel novelty calls changed.
  float kinship = 0;   ///< The share of what is like it and around it that has not changed.
};

struct Piece {
  ChangeKind kind = ChangeKind::appeared;
  Reach reach;  ///< How far off a voxel of the same thing may lie, at this range.
  std::vector<VoxelKey> keys;
  std::vector<ChangedVoxel> voxels;

  void add(const VoxelKey& key, const ChangedVoxel& voxel) {
    keys.push_back(key);
    voxels.push_back(voxel);
  }
};

}  // namespace changedet
