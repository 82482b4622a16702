// The keys of voxels, and the blocks of 4x4x4 that they lie in.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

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

/// For each axis and each set of a block's four coordinates along it, the slots that have one.
inline constexpr auto kSlabs = [] {
  std::array<std::array<std::uint64_t, 16>, 3> slabs{};
  for (int axis = 0; axis < 3; ++axis) {
    for (int set = 0; set < 16; ++set) {
      for (int slot = 0; slot < kBlockSlots; ++slot)
        slabs[axis][set] |= static_cast<std::uint64_t>(set >> (slot >> 2 * axis & 3) & 1) << slot;
    }
  }
  return slabs;
}();

/// The slots of the block at `block` on one axis whose keys lie within `low..high` on it.
inline std::uint64_t slab(int axis, int block, int low, int high) {
  const int first = std::max(low - block * kBlockSide, 0),
            last = std::min(high - block * kBlockSide, kBlockSide - 1);
  return kSlabs[axis][((2 << last) - 1) >> first << first];
}

}  // namespace detail

/// Those of a block's slots that lie in a `box` that overlaps it.
inline std::uint64_t slots_within(const VoxelKey& block_key, const KeyBox& box) {
  return detail::slab(0, block_key.x, box.min.x, box.max.x) &
         detail::slab(1, block_key.y, box.min.y, box.max.y) &
         detail::slab(2, block_key.z, box.min.z, box.max.z);
}

}  // namespace changedet
