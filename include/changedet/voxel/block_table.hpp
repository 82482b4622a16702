// Blocks of voxels in one array, with a spatial hash from each block's `key` to its index.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/core/bits.hpp"
#include "changedet/voxel/keys.hpp"

namespace changedet {

/// Most queries are for a voxel's neighbours, so the hash is made for them: nearby blocks share a
/// cache line, and most buckets are empty, so that an absent block costs one read and no branch.
template <class Block>
class BlockTable {
 public:
  /// Blocks are added and removed only by the table's own functions.
  std::vector<Block>& blocks() { return blocks_; }
  const std::vector<Block>& blocks() const { return blocks_; }

  /// The index in `blocks()` of the block with that key, which is made if it is new.
  std::size_t insert_block(const VoxelKey& block_key) {
    // Consecutive keys mostly share a block.
    if (last_ >= blocks_.size() || blocks_[last_].key != block_key) {
      const std::uint32_t found = index_of(block_key);
      last_ = found != kEnd ? found : append(block_key);
    }
    return last_;
  }

  /// Null if there is none.
  const Block* find_block(const VoxelKey& block_key) const {
    const std::uint32_t found = index_of(block_key);
    return found == kEnd ? nullptr : &blocks_[found];
  }

  Block* find_block(const VoxelKey& block_key) {
    return const_cast<Block*>(std::as_const(*this).find_block(block_key));
  }

  /// Calls `accept(block, slots)` for each stored block that `box` overlaps, with a mask of its
  /// slots inside the box, until that holds. The order is along x, then y, then z.
  template <class Accept>
  bool any_stored_in(const KeyBox& box, const Accept& accept) const {
    if (any_true(blocks_.empty(), box.empty())) return false;
    Overlaps found;
    for (VoxelKey next = block_of(box.min); next.z <= block_of(box.max).z;) {
      const std::size_t count = find_overlaps(box, next, found);
      for (std::size_t i = 0; i < count; ++i) {
        if (accept(*found[i].block, found[i].slots)) return true;
      }
    }
    return false;
  }

  /// Removes and returns the blocks for which `leaves` holds. That reorders the others.
  template <class Leaves>
  std::vector<Block> extract_if(const Leaves& leaves) {
    std::vector<Block> taken;
    for (std::uint32_t i = 0; i < blocks_.size();) {
      if (!leaves(blocks_[i])) {
        ++i;
        continue;
      }
      const auto last = static_cast<std::uint32_t>(blocks_.size() - 1);
      link_to(i) = next_[i];
      if (i != last) link_to(last) = i;
      next_[i] = next_[last];
      std::swap(blocks_[i], blocks_[last]);
      taken.push_back(std::move(blocks_[last]));
      blocks_.pop_back();
      next_.pop_back();
    }
    return taken;
  }

  void reserve(std::size_t blocks) {
    blocks_.reserve(blocks);
    next_.reserve(blocks);
    make_buckets_for(blocks);
  }

  /// Keeps the memory.
  void clear() {
    std::fill(buckets_.begin(), buckets_.end(), kEnd);
    next_.clear();
    blocks_.clear();
  }

 private:
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  static constexpr std::size_t kBucketsPerBlock = 8, kFirstBlocks = 8;

  struct Overlap {
    const Block* block;
    std::uint64_t slots;
  };
  using Overlaps = std::array<Overlap, 32>;

  /// A key's hash is a sum over its axes, in which 4x4x4 blocks take consecutive buckets.
  template <int kAxis>
  static std::uint32_t hash_along(int block) {
    constexpr std::uint64_t kOdd[] = {0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9,
                                      0xd6e8feb86659fd93};
    const auto coarse = static_cast<std::uint64_t>(block >> 2);
    return static_cast<std::uint32_t>(coarse * (coarse * kOdd[kAxis] + kOdd[kAxis + 1]) >> 32) +
           ((block & 3) << 2 * kAxis);
  }

  std::size_t bucket_of(const VoxelKey& key) const {
    return (hash_along<0>(key.x) + hash_along<1>(key.y) + hash_along<2>(key.z)) &
           (buckets_.size() - 1);
  }

  std::uint32_t find_in_chain(std::uint32_t at, const VoxelKey& key) const {
    while (at != kEnd && blocks_[at].key != key) at = next_[at];
    return at;
  }

  std::uint32_t index_of(const VoxelKey& key) const {
    return blocks_.empty() ? kEnd : find_in_chain(buckets_[bucket_of(key)], key);
  }

  /// The bucket or the block that leads to a block.
  std::uint32_t& link_to(std::uint32_t index) {
    std::uint32_t* link = &buckets_[bucket_of(blocks_[index].key)];
    while (*link != index) link = &next_[*link];
    return *link;
  }

  void link(std::uint32_t index) {
    next_[index] = std::exchange(buckets_[bucket_of(blocks_[index].key)], index);
  }

  std::uint32_t append(const VoxelKey& key) {
    const auto index = static_cast<std::uint32_t>(blocks_.size());
    if (index == 0) reserve(kFirstBlocks);
    make_buckets_for(index + 1);
    blocks_.emplace_back().key = key;
    next_.push_back(kEnd);
    link(index);
    return index;
  }

  void make_buckets_for(std::size_t blocks) {
    if (kBucketsPerBlock * blocks <= buckets_.size()) return;
    std::size_t count = 1;
    while (count < kBucketsPerBlock * blocks) count *= 2;
    buckets_.assign(count, kEnd);
    for (std::uint32_t i = 0; i < blocks_.size(); ++i) link(i);
  }

  /// The stored blocks in `box` from `next` on, as many as fit. It moves `next` past them.
  std::size_t find_overlaps(const KeyBox& box, VoxelKey& next, Overlaps& found) const {
    const VoxelKey low = block_of(box.min), high = block_of(box.max), span = high - low;
    if ((span.x | span.y | span.z) <= 1) {
      next.z = high.z + 1;
      return find_corners(box, found);
    }
    std::size_t count = 0;
    for (; next.z <= high.z; ++next.z, next.y = low.y) {
      for (; next.y <= high.y; ++next.y, next.x = low.x) {
        for (; next.x <= high.x; ++next.x) {
          if (count == found.size()) return count;
          if (const Block* block = find_block(next))
            found[count++] = {block, slots_within(next, box)};
        }
      }
    }
    return count;
  }

  /// One axis of a box that lies in a block and, perhaps, the next.
  template <int kAxis>
  struct Halves {
    std::array<std::uint64_t, 2> slots;
    std::array<std::uint32_t, 2> hash;

    Halves(int low, int high) {
      const int set = ((2 << (high - low)) - 1) << (low & 3);
      slots = {detail::kSlabs[kAxis][set & 15], detail::kSlabs[kAxis][set >> 4]};
      hash = {hash_along<kAxis>(low >> 2), hash_along<kAxis>(high >> 2)};
    }
  };

  /// The same for a box in at most 2x2x2 blocks. Which of them exist is as good as random, so
  /// all eight buckets are read first, without a branch.
  std::size_t find_corners(const KeyBox& box, Overlaps& found) const {
    const Halves<0> x(box.min.x, box.max.x);
    const Halves<1> y(box.min.y, box.max.y);
    const Halves<2> z(box.min.z, box.max.z);
    std::array<std::uint32_t, 8> chains;
    const std::size_t last_bucket = buckets_.size() - 1;
    unsigned corners = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      chains[i] = buckets_[(x.hash[i & 1] + y.hash[i >> 1 & 1] + z.hash[i >> 2]) & last_bucket];
      corners |= static_cast<unsigned>(chains[i] != kEnd) << i;
    }
    corners &= (x.slots[1] != 0 ? 0xFF : 0x55) & (y.slots[1] != 0 ? 0xFF : 0x33) &
               (z.slots[1] != 0 ? 0xFF : 0x0F);
    std::size_t count = 0;
    for_each_slot(corners, [&](int i) {
      const VoxelKey half{i & 1, i >> 1 & 1, i >> 2};
      const std::uint32_t at = find_in_chain(chains[i], block_of(box.min) + half);
      if (at == kEnd) return;
      found[count] = {&blocks_[at], x.slots[half.x] & y.slots[half.y] & z.slots[half.z]};
      ++count;
    });
    return count;
  }

  std::vector<Block> blocks_;
  std::vector<std::uint32_t> buckets_;  // The first block of each. Their number is a power of two.
  std::vector<std::uint32_t> next_;     // For each block, the next in its bucket.
  std::size_t last_ = 0;
};

}  // namespace changedet
