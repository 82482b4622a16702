// The lidar's blobs in a map file. Encoders write format 3, and decoders also read formats 1 and 2.
// They throw `damaged_map` on anything that no version would write.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/map/range_view.hpp"
#include "changedet/map/upright_mask.hpp"
#include "changedet/voxel/voxel_set.hpp"
#include "store/blob_store.hpp"

namespace changedet::lidar {

inline TileKey tile_of_blob(const BlobKey& key) {
  return {static_cast<int>(key.x), static_cast<int>(key.y), 0};
}

inline BlobKey body_blob(std::uint32_t lidar) { return {Layer::lidar_header, 2, 0, lidar}; }
/// As version 0.2 wrote it, with cells the size of the map's voxels.
inline BlobKey voxel_body_blob(std::uint32_t lidar) { return {Layer::lidar_header, 1, 0, lidar}; }
inline BlobKey tile_blob(const TileKey& tile) { return {Layer::lidar_tile, tile.x, tile.y}; }
inline BlobKey upright_mask_blob(const TileKey& tile) {
  return {Layer::lidar_places, tile.x, tile.y};
}
inline BlobKey keyframes_blob(const TileKey& tile) { return {Layer::lidar_view, tile.x, tile.y}; }
inline BlobKey view_blob(const TileKey& tile, std::size_t keyframe) {
  return {Layer::lidar_view, tile.x, tile.y, static_cast<std::int64_t>(keyframe) + 1};
}

struct Header {
  double voxel_size_m = 0;
};

struct StoredTile {
  Tile tile;
  bool counted = true;  ///< Format 1 has only means and appearance; see migration.hpp.
};

struct KeyframeRecord {
  Pose pose;
  std::uint64_t field = 0;
  double unused = 1;  ///< Format 1 kept a spacing here.
};

/// What accepting a change does to the map.
struct MapEdit {
  VoxelSet added, removed;
};

Bytes encode(const Header& header);
BlobSections encode(const Tile& tile);
Bytes encode(const UprightMask& upright_mask);
BlobSections encode(const RangeView& view);
Bytes encode(const MapEdit& edit);
/// Of those that were taken within one tile.
Bytes encode(const std::vector<KeyframeRecord>& keyframes);
Bytes encode_body(const std::vector<std::uint16_t>& cells);

Header decode_header(ByteView bytes);
/// From format 3, the surfels come block by block, each in order of its slots.
StoredTile decode_tile(ByteView bytes, const TileKey& key);
UprightMask decode_upright_mask(ByteView bytes);
RangeView decode_view(ByteView bytes);
MapEdit decode_edit(ByteView bytes);
std::vector<KeyframeRecord> decode_keyframes(ByteView bytes);
std::vector<std::uint16_t> decode_body(ByteView bytes);

/// Nothing if the map has no lidar part.
std::optional<Header> read_header(const BlobStore& store);
/// For a blob that the map must have.
Bytes read_blob(const BlobStore& store, const BlobKey& key);

}  // namespace changedet::lidar
