// A sparse voxel grid: a hash of 4x4x4 blocks, whose cells lie in one array in order of insertion.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/core/geometry.hpp"

namespace changedet {

/// A voxel's whole-number position in the world. At 20 cm it reaches 400,000 km.
using VoxelKey = Vec3i;
using KeyBox = Box3<int>;

inline KeyBox keys_around(const VoxelKey& key, int radius) {
  return KeyBox{key, key}.grown(radius);
}

template <class Visit>
void for_each_key(const KeyBox& box, const Visit& visit) {
  for (int z = box.min.z; z <= box.max.z; ++z) {
    for (int y = box.min.y; y <= box.max.y; ++y) {
      for (int x = box.min.x; x <= box.max.x; ++x) visit(VoxelKey{x, y, z});
    }
  }
}

struct KeyHash {
  std::size_t operator()(const VoxelKey& key) const {
    const auto wide = key.cast<std::uint64_t>();
    return (wide.x * 0x9e3779b97f4a7c15 + wide.y * 0xc2b2ae3d27d4eb4f +
            wide.z * 0x165667b19e3779f9) >>
           36;
  }
};

struct KeyOrder {
  bool operator()(const VoxelKey& a, const VoxelKey& b) const {
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
  }
};

/// A block's 64 voxels are its slots, numbered along x, then y, then z.
inline constexpr int kBlockSide = 4, kBlockSlots = 64;
inline constexpr std::uint64_t kAllSlots = UINT64_MAX;

inline VoxelKey block_of(const VoxelKey& key) { return {key.x >> 2, key.y >> 2, key.z >> 2}; }
inline int slot_of(const VoxelKey& key) {
  return (key.x & 3) | (key.y & 3) << 2 | (key.z & 3) << 4;
}

/// Calls `visit(slot)` for each bit of a mask, from the lowest.
template <class Visit>
void for_each_slot(std::uint64_t slots, Visit&& visit) {
  for (; slots != 0; slots &= slots - 1) visit(__builtin_ctzll(slots));
}

inline VoxelKey key_at_slot(const VoxelKey& block_key, int slot) {
  return block_key * kBlockSide + VoxelKey{slot & 3, slot >> 2 & 3, slot >> 4};
}

namespace detail {

/// The slots whose coordinate on one axis is within `low..high`; a step along it is `kBits` slots.
template <int kBits>
std::uint64_t slab(int low, int high, std::uint64_t repeat) {
  const int first = std::max(low, 0) * kBits, end = (std::min(high, 3) + 1) * kBits;
  return ((~std::uint64_t{0} >> (64 - end)) & (~std::uint64_t{0} << first)) * repeat;
}

}  // namespace detail

/// Calls `accept(block, slots)` for each block that `box` overlaps, with a mask of its slots inside
/// the box, until that holds.
template <class Accept>
bool any_block_in(const KeyBox& box, const Accept& accept) {
  const VoxelKey low = block_of(box.min), high = block_of(box.max);
  for (int z = low.z; z <= high.z; ++z) {
    const std::uint64_t in_z = detail::slab<16>(box.min.z - z * 4, box.max.z - z * 4, 1);
    for (int y = low.y; y <= high.y; ++y) {
      const std::uint64_t in_yz =
          in_z & detail::slab<4>(box.min.y - y * 4, box.max.y - y * 4, 0x0001000100010001);
      for (int x = low.x; x <= high.x; ++x) {
        const std::uint64_t inside =
            in_yz & detail::slab<1>(box.min.x - x * 4, box.max.x - x * 4, 0x1111111111111111);
        if (accept(VoxelKey{x, y, z}, inside)) return true;
      }
    }
  }
  return false;
}

/// Blocks in one array, with a hash table from each block's `key` to its index.
template <class Block>
class BlockTable {
 public:
  std::vector<Block>& blocks() { return blocks_; }
  const std::vector<Block>& blocks() const { return blocks_; }

  /// The index in `blocks()` of the block with that key, which is made if it is new.
  std::size_t insert_block(const VoxelKey& block_key) {
    // Consecutive keys mostly share a block.
    if (last_ >= blocks_.size() || blocks_[last_].key != block_key) {
      const auto [entry, is_new] =
          lookup_.try_emplace(block_key, static_cast<std::uint32_t>(blocks_.size()));
      if (is_new) blocks_.emplace_back().key = block_key;
      last_ = entry->second;
    }
    return last_;
  }

  /// Null if there is none.
  const Block* find_block(const VoxelKey& block_key) const {
    const auto found = lookup_.find(block_key);
    return found == lookup_.end() ? nullptr : &blocks_[found->second];
  }

  Block* find_block(const VoxelKey& block_key) {
    return const_cast<Block*>(std::as_const(*this).find_block(block_key));
  }

  /// Calls `accept(block, slots)` for each stored block that `box` overlaps, with a mask of its
  /// slots inside the box, until that holds.
  template <class Accept>
  bool any_stored_in(const KeyBox& box, const Accept& accept) const {
    return any_block_in(box, [&](const VoxelKey& block_key, std::uint64_t inside) {
      const Block* block = find_block(block_key);
      return block != nullptr && accept(*block, inside);
    });
  }

  /// Removes and returns the blocks for which `leaves` holds. That reorders the others.
  template <class Leaves>
  std::vector<Block> extract_if(const Leaves& leaves) {
    std::vector<Block> taken;
    for (std::size_t i = 0; i < blocks_.size();) {
      if (!leaves(blocks_[i])) {
        ++i;
        continue;
      }
      lookup_[blocks_.back().key] = static_cast<std::uint32_t>(i);
      lookup_.erase(blocks_[i].key);
      std::swap(blocks_[i], blocks_.back());
      taken.push_back(std::move(blocks_.back()));
      blocks_.pop_back();
    }
    return taken;
  }

  void reserve(std::size_t blocks) {
    blocks_.reserve(blocks);
    lookup_.reserve(blocks);
  }

  void clear() {
    lookup_.clear();
    blocks_.clear();
  }

 private:
  tsl::robin_map<VoxelKey, std::uint32_t, KeyHash> lookup_;
  std::vector<Block> blocks_;
  std::size_t last_ = 0;
};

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
  BlockTable<Block> table_;
  std::vector<VoxelKey> keys_;
  std::vector<Cell> cells_;
};

}  // namespace changedet
