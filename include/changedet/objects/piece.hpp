// What one scan shows of one change.
#pragma once

#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/objects/grouping.hpp"
#include "changedet/voxel/voxel.hpp"

namespace changedet {

struct ChangedVoxel {
  Voxel voxel;
  float evidence = 0;  ///< How surely the other visit differs here, 0..1.
  float gap_m = 0;     ///< To the other visit's nearest voxel above the ground.
  float height_m = 0;
  float novelty = 0;  ///< The share of its piece that kernel novelty calls changed.
  float kinship = 0;  ///< The share of what is like it and around it that has not changed.
};

struct Piece {
  ChangeKind kind = ChangeKind::appeared;
  Reach reach;  ///< How far off a voxel of the same thing may lie, at this range.
  std::vector<VoxelKey> keys;
  std::vector<ChangedVoxel> voxels;
};

}  // namespace changedet
