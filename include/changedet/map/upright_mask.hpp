// The top view of what stands upright in a tile, by which a place is searched for.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "changedet/map/tile.hpp"

namespace changedet {

inline constexpr int kUprightShift = 1;  ///< A cell is two voxels square.
inline constexpr int kUprightSide = kTileSide >> kUprightShift;

/// A row of bits for each y.
using UprightMask = std::array<std::uint32_t, kUprightSide>;

/// The cells, with z = 0, whose column has three filled voxel layers close together. A floor or a
/// ceiling fills at most two.
inline std::vector<Vec3i> upright_cells(std::vector<VoxelKey> keys) {
  constexpr int kWidestSpan = 7;
  for (VoxelKey& key : keys) key = {key.x >> kUprightShift, key.y >> kUprightShift, key.z};
  std::sort(keys.begin(), keys.end(), KeyOrder{});
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::vector<Vec3i> cells;
  for (std::size_t i = 2; i < keys.size(); ++i) {
    const Vec3i step = keys[i] - keys[i - 2], cell{keys[i].x, keys[i].y, 0};
    if (step.x != 0 || step.y != 0 || step.z > kWidestSpan) continue;
    if (cells.empty() || cells.back() != cell) cells.push_back(cell);
  }
  return cells;
}

/// The cells, with z = 0, whose column has any filled voxel.
inline std::vector<Vec3i> cells_under(std::vector<VoxelKey> keys) {
  for (VoxelKey& key : keys) key = {key.x >> kUprightShift, key.y >> kUprightShift, 0};
  std::sort(keys.begin(), keys.end(), KeyOrder{});
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

inline std::vector<VoxelKey> solid_keys(const Tile& tile) {
  std::vector<VoxelKey> keys;
  for (const Surfel& surfel : tile.surfels) {
    if (surfel.own.solid()) keys.push_back(surfel.key);
  }
  return keys;
}

/// The cells are those of one tile.
inline UprightMask mask_of(const std::vector<Vec3i>& cells) {
  UprightMask mask{};
  for (const Vec3i& cell : cells)
    mask[cell.y & (kUprightSide - 1)] |= 1U << (cell.x & (kUprightSide - 1));
  return mask;
}

inline UprightMask upright_mask_of(const Tile& tile) {
  return mask_of(upright_cells(solid_keys(tile)));
}

}  // namespace changedet
