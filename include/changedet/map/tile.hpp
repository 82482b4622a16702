// A map is stored and loaded in tiles: columns along z, 64 voxels square, with no top or bottom.
#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <vector>

#include "changedet/voxel/surfel.hpp"
#include "changedet/voxel/voxel_mask.hpp"

namespace changedet {

inline constexpr int kTileShift = 6;
inline constexpr int kTileSide = 1 << kTileShift;

/// In voxels from the origin. It leaves room to add and subtract keys.
inline constexpr double kFarthestKey = 1e9;

/// z is 0.
using TileKey = Vec3i;
using TileSet = std::set<TileKey, KeyOrder>;

inline TileKey tile_of(const VoxelKey& key) {
  return {key.x >> kTileShift, key.y >> kTileShift, 0};
}

inline TileKey tile_at(const Vec3d& world, double voxel_size_m) {
  return tile_of(Lattice::near(voxel_size_m, world).anchor());
}

/// At z = 0.
inline VoxelKey centre_of(const TileKey& tile) {
  return tile * kTileSide + VoxelKey{kTileSide / 2, kTileSide / 2, 0};
}

inline TileSet with_neighbours(const TileSet& tiles) {
  TileSet grown;
  for (const TileKey& tile : tiles) {
    for_each_key({tile - TileKey{1, 1, 0}, tile + TileKey{1, 1, 0}},
                 [&](const TileKey& near) { grown.insert(near); });
  }
  return grown;
}

inline TileSet without(const TileSet& tiles, const TileSet& left_out) {
  TileSet rest;
  std::set_difference(tiles.begin(), tiles.end(), left_out.begin(), left_out.end(),
                      std::inserter(rest, rest.end()), KeyOrder{});
  return rest;
}

/// From a tile's nearest edge to `key`, in voxels.
inline double distance_to_tile(const TileKey& tile, const VoxelKey& key) {
  const auto gap = [](int first, int at) {
    return std::max({0.0, 1.0 * first * kTileSide - at, at - (first + 1.0) * kTileSide});
  };
  return std::hypot(gap(tile.x, key.x), gap(tile.y, key.y));
}

/// Those within `radius` voxels of `key`.
inline std::vector<TileKey> tiles_near(const VoxelKey& key, double radius) {
  const int reach = static_cast<int>(radius) / kTileSide + 1;
  std::vector<TileKey> tiles;
  for (int x = -reach; x <= reach; ++x) {
    for (int y = -reach; y <= reach; ++y) {
      const TileKey tile = tile_of(key) + TileKey{x, y, 0};
      if (distance_to_tile(tile, key) <= radius) tiles.push_back(tile);
    }
  }
  return tiles;
}

struct Tile {
  std::vector<Surfel> surfels;
  bool from_cloud = false;  ///< Part of it came without sensor positions, so no keyframe covers it.
  /// Where something was accepted as gone. The keyframes, being older, still show it.
  VoxelMask vacated;
};

}  // namespace changedet
