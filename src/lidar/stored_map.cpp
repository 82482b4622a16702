#include "lidar/stored_map.hpp"

#include <algorithm>
#include <string>

#include "changedet/map/cloud.hpp"
#include "lidar/migration.hpp"

namespace changedet::lidar {

std::vector<TileKey> StoredMap::tiles() const {
  std::vector<TileKey> keys;
  for (const BlobKey& blob : store_.keys(Layer::lidar_tile, {})) keys.push_back(tile_of_blob(blob));
  return keys;
}

Tile StoredMap::tile(const TileKey& key) const {
  const auto bytes = store_.get(tile_blob(key));
  if (!bytes) return {};
  StoredTile stored = decode_tile(*bytes, key);
  if (!stored.counted) migrate_tile(stored.tile, keyframes_around(key), voxel_size_m_);
  return std::move(stored.tile);
}

std::vector<KeyframeRecord> StoredMap::records(const TileKey& key) const {
  const auto bytes = store_.get(keyframes_blob(key));
  return bytes ? decode_keyframes(*bytes) : std::vector<KeyframeRecord>{};
}

Keyframe StoredMap::read_keyframe(const TileKey& key, std::size_t index,
                                  const KeyframeRecord& record) const {
  return {record.pose, record.field,
          std::make_shared<RangeView>(decode_view(read_blob(store_, view_blob(key, index))))};
}

std::vector<Keyframe> StoredMap::keyframes(const TileKey& key) const {
  std::vector<Keyframe> all;
  for (const KeyframeRecord& record : records(key))
    all.push_back(read_keyframe(key, all.size(), record));
  return all;
}

std::optional<Keyframe> StoredMap::keyframe(const TileKey& key, std::size_t index) const {
  const std::vector<KeyframeRecord> all = records(key);
  return index < all.size() ? std::optional(read_keyframe(key, index, all[index])) : std::nullopt;
}

std::vector<Keyframe> StoredMap::keyframes_around(const TileKey& key) const {
  constexpr int kReachTiles = 2;
  constexpr std::size_t kKeptTiles = 128;
  const std::lock_guard lock(mutex_);
  std::vector<Keyframe> all;
  for (const TileKey& near : tiles_near(centre_of(key), kReachTiles * kTileSide)) {
    auto kept = std::find_if(recent_.begin(), recent_.end(),
                             [&](const auto& entry) { return entry.first == near; });
    if (kept == recent_.end()) kept = recent_.emplace(recent_.end(), near, keyframes(near));
    all.insert(all.end(), kept->second.begin(), kept->second.end());
    if (recent_.size() > kKeptTiles) recent_.pop_front();
  }
  return all;
}

UprightMask StoredMap::upright_mask(const TileKey& key) const {
  if (const auto bytes = store_.get(upright_mask_blob(key))) return decode_upright_mask(*bytes);
  const auto bytes = store_.get(tile_blob(key));
  if (!bytes) return {};
  // Format 1 has no index, and left out what moved, so every voxel counts.
  Tile old = decode_tile(*bytes, key).tile;
  for (Surfel& surfel : old.surfels) surfel = surfel_without_rays(surfel.key, surfel.voxel);
  return upright_mask_of(old);
}

bool StoredMap::is_on_route(const TileKey& key) const {
  return !store_.keys(Layer::lidar_view, {key.x, key.x, key.y, key.y}).empty();
}

BodyCells StoredMap::body(std::uint32_t lidar) const {
  if (const auto bytes = store_.get(body_blob(lidar))) return decode_body(*bytes);
  const auto old = store_.get(voxel_body_blob(lidar));
  return old ? migrate_body(decode_body(*old), voxel_size_m_) : BodyCells{};
}

void StoredMap::put_tile(const TileKey& key, const Tile& tile) {
  writable_->put_sections(tile_blob(key), encode(tile));
  writable_->put(upright_mask_blob(key), encode(upright_mask_of(tile)));
}

void StoredMap::add_keyframe(const Keyframe& keyframe) {
  const TileKey key = tile_at(keyframe.pose.translation, voxel_size_m_);
  std::vector<KeyframeRecord> listed = records(key);
  writable_->put_sections(view_blob(key, listed.size()), encode(*keyframe.view));
  listed.push_back({keyframe.pose, keyframe.field});
  writable_->put(keyframes_blob(key), encode(listed));
}

void StoredMap::put_body(std::uint32_t lidar, const BodyCells& cells) {
  writable_->put(body_blob(lidar), encode_body(cells));
}

void require_within_grid(const Vec3d& position, double voxel_size_m) {
  if (Box{{}, {}}.grown(kFarthestKey * voxel_size_m).contains(position)) return;
  throw Error(ErrorCode::invalid_argument,
              "at this voxel size a pose must lie within " +
                  std::to_string(std::lround(kFarthestKey * voxel_size_m / 1000)) +
                  " km of the origin");
}

}  // namespace changedet::lidar
