// The lidar's blobs in a map file. Decoders throw `damaged_map` on anything they would not write.
#pragma once

#include <optional>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/voxel/range_view.hpp"
#include "changedet/voxel/voxel.hpp"
#include "lidar/station.hpp"
#include "store/blob_store.hpp"

namespace changedet::lidar {

inline constexpr int kTileShift = 6;
inline constexpr int kTileSide = 1 << kTileShift;  ///< In voxels. A tile has no top or bottom.

/// z is 0.
using TileKey = Vec3i;

inline TileKey tile_of(const VoxelKey& key) {
  return {key.x >> kTileShift, key.y >> kTileShift, 0};
}
inline TileKey tile_of(const BlobKey& key) {
  return {static_cast<int>(key.x), static_cast<int>(key.y), 0};
}

inline BlobKey body_blob(std::uint32_t lidar) { return {Layer::lidar_header, 0, 0, lidar + 1}; }
inline BlobKey tile_blob(const TileKey& tile) { return {Layer::lidar_tile, tile.x, tile.y}; }
inline BlobKey stations_blob(const TileKey& tile) { return {Layer::lidar_view, tile.x, tile.y}; }
inline BlobKey view_blob(const TileKey& tile, std::size_t station) {
  return {Layer::lidar_view, tile.x, tile.y, static_cast<std::int64_t>(station) + 1};
}

struct Header {
  double voxel_size_m = 0;
};

struct Tile {
  VoxelGrid<Voxel> voxels;
  bool from_cloud = false;  ///< Part of it came without sensor positions, so no view covers it.
};

/// What accepting a change does to the map.
struct Amendment {
  VoxelGrid<Voxel> added, removed;
};

Bytes encode(const Header& header);
Bytes encode(const Tile& tile);
Bytes encode(const RangeView& view);
Bytes encode(const Amendment& amendment);
/// Of the views that were taken within one tile.
Bytes encode(const std::vector<Station>& stations);

Header decode_header(ByteView bytes);
Tile decode_tile(ByteView bytes, const TileKey& key);
RangeView decode_view(ByteView bytes);
Amendment decode_amendment(ByteView bytes);
std::vector<Station> decode_stations(ByteView bytes);

/// Nothing if the map has no lidar part.
std::optional<Header> read_header(const BlobStore& store);
/// Empty where the map has none.
Tile read_tile(const BlobStore& store, const TileKey& key);
std::vector<Station> read_stations(const BlobStore& store, const TileKey& key);
/// For a blob that the map must have.
Bytes read_blob(const BlobStore& store, const BlobKey& key);

}  // namespace changedet::lidar
