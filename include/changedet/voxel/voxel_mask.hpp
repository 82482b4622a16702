// A volume, as a bit for each voxel.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>

#include "changedet/voxel/keys.hpp"

namespace changedet {

class VoxelMask {
 public:
  void insert(const VoxelKey& key) { blocks_[block_of(key)] |= std::uint64_t{1} << slot_of(key); }

  bool contains(const VoxelKey& key) const {
    if (blocks_.empty()) return false;
    const auto found = blocks_.find(block_of(key));
    return found != blocks_.end() && (found->second >> slot_of(key) & 1) != 0;
  }

 private:
  tsl::robin_map<VoxelKey, std::uint64_t, KeyHash> blocks_;
};

}  // namespace changedet
