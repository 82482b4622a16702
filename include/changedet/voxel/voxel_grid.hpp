// A sparse voxel grid: a hash of 4x4x4 blocks, whose cells lie in one array in order of insertion.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "changedet/voxel/block_table.hpp"

namespace changedet {

template <class Cell>
class VoxelGrid {
 public:
  using Index = std::uint32_t;
  static constexpr Index kNone = ~Index{0};

  struct Block {
    VoxelKey key;
    std::uint64_t mask = 0;       ///< A bit for each slot that is filled.
    std::array<Index, 64> index;  ///< Of each filled slot's cell.

    /// Leaves `index` unset, since most slots stay empty.
    Block() {}  // NOLINT(modernize-use-equals-default): that would zero it.
  };

  const std::vector<Block>& blocks() const { return table_.blocks(); }

  std::size_t size() const { return cells_.size(); }
  bool empty() const { return cells_.empty(); }
  const VoxelKey& key(std::size_t index) const { return keys_[index]; }
  const Cell& operator[](std::size_t index) const { return cells_[index]; }
  Cell& operator[](std::size_t index) { return cells_[index]; }

  void reserve(std::size_t cells) {
    constexpr std::size_t kCellsPerBlock = 4;
    keys_.reserve(cells);
    cells_.reserve(cells);
    table_.reserve(cells / kCellsPerBlock);
  }

  /// The index of the cell at `key`, which is made if it is new. Indices never change.
  Index insert(const VoxelKey& key) {
    if (keys_.capacity() == 0) reserve(kFirstCells);
    Block& block = table_.blocks()[table_.insert_block(block_of(key))];
    const int slot = slot_of(key);
    if ((block.mask >> slot & 1) == 0) {
      block.mask |= std::uint64_t{1} << slot;
      block.index[slot] = static_cast<Index>(cells_.size());
      keys_.push_back(key);
      cells_.emplace_back();
    }
    return block.index[slot];
  }

  Cell& at(const VoxelKey& key) { return cells_[insert(key)]; }

  /// Null if there is none.
  const Block* find_block(const VoxelKey& block_key) const { return table_.find_block(block_key); }

  Index find(const VoxelKey& key) const {
    const Block* block = find_block(block_of(key));
    const int slot = slot_of(key);
    return block != nullptr && (block->mask >> slot & 1) != 0 ? block->index[slot] : kNone;
  }

  bool contains(const VoxelKey& key) const { return find(key) != kNone; }

  /// Calls `visit(key, index)` for each cell in `box`, in an order that insertion does not affect.
  template <class Visit>
  void for_each_in(const KeyBox& box, Visit&& visit) const {
    table_.any_stored_in(box, [&](const Block& block, std::uint64_t inside) {
      for_each_slot(block.mask & inside,
                    [&](int slot) { visit(key_at_slot(block.key, slot), block.index[slot]); });
      return false;
    });
  }

  bool any_in(const KeyBox& box) const {
    return table_.any_stored_in(
        box, [](const Block& block, std::uint64_t inside) { return (block.mask & inside) != 0; });
  }

  /// Keeps the memory, for the next scan.
  void clear() {
    table_.clear();
    keys_.clear();
    cells_.clear();
  }

 private:
  static constexpr std::size_t kFirstCells = 32;  // Most grids are of one small thing.

  BlockTable<Block> table_;
  std::vector<VoxelKey> keys_;
  std::vector<Cell> cells_;
};

}  // namespace changedet
