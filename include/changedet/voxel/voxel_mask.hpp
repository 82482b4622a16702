// A volume, as a bit for each voxel.
#pragma once

#include <cstdint>
#include <utility>

#include "changedet/voxel/block_table.hpp"

namespace changedet {

class VoxelMask {
 public:
  /// Returns whether it is new.
  bool insert(const VoxelKey& key) {
    const std::size_t index = table_.insert_block(block_of(key));
    std::uint64_t& slots = table_.blocks()[index].slots;
    const std::uint64_t bit = std::uint64_t{1} << slot_of(key);
    return (std::exchange(slots, slots | bit) & bit) == 0;
  }

  bool contains(const VoxelKey& key) const {
    const Block* block = table_.find_block(block_of(key));
    return block != nullptr && (block->slots >> slot_of(key) & 1) != 0;
  }

 private:
  struct Block {
    VoxelKey key;
    std::uint64_t slots = 0;
  };

  BlockTable<Block> table_;
};

}  // namespace changedet
