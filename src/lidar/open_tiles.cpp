#include "lidar/open_tiles.hpp"

#include "lidar/local_map.hpp"

namespace changedet::lidar {
namespace {

constexpr std::size_t kWitnesses = 10;
constexpr std::size_t kTilesAtOnce = 16;  // Bounds the views that are held for them.
constexpr std::uint32_t kStoredWeight = 4;
constexpr float kCloseMarginM = 4;  // So that a tile at the edge is not reopened at every wobble.

}  // namespace

OpenTiles::Open& OpenTiles::open(const TileKey& key) {
  if (const auto found = tiles_.find(key); found != tiles_.end()) return found->second;
  const Tile stored = read_tile(store_, key);
  Open& tile = tiles_[key];
  tile.from_cloud = stored.from_cloud;
  for (std::size_t i = 0; i < stored.voxels.size(); ++i) {
    MappedVoxel& mapped = tile.voxels.at(stored.voxels.key(i));
    mapped.sums.add(stored.voxels[i], kStoredWeight);
    mapped.seen_from_afar = true;
    mapped.settled = extends_;
  }
  return tile;
}

void OpenTiles::add(const VoxelKey& key, const Voxel& voxel, std::optional<float> range_m) {
  if (last_ == nullptr || last_key_ != tile_of(key)) {
    last_ = &open(tile_of(key));
    last_key_ = tile_of(key);
  }
  MappedVoxel& mapped = last_->voxels.at(key);
  mapped.sums.add(voxel);
  mapped.seen_from_afar |= !range_m || *range_m > kVehicleReachM;
  last_->from_cloud |= !range_m;
}

void OpenTiles::close_behind(const VoxelKey& sensor) {
  std::vector<TileKey> behind;
  for (const auto& [key, tile] : tiles_) {
    if (!within_reach(key, sensor, lattice_.voxels_in(range_m_ + kCloseMarginM)))
      behind.push_back(key);
  }
  close(behind);
}

void OpenTiles::close_all() {
  while (!tiles_.empty()) {
    std::vector<TileKey> some;
    for (auto tile = tiles_.begin(); tile != tiles_.end() && some.size() < kTilesAtOnce; ++tile)
      some.push_back(tile->first);
    close(some);
  }
}

void OpenTiles::close(const std::vector<TileKey>& keys) {
  std::vector<Lattice> lattices;
  std::vector<std::vector<PlacedView>> witnesses;
  for (const TileKey& key : keys) {
    const VoxelGrid<MappedVoxel>& voxels = tiles_.at(key).voxels;
    std::int64_t levels = 0;
    for (std::size_t i = 0; i < voxels.size(); ++i) levels += voxels.key(i).z;
    const auto level = static_cast<int>(levels / static_cast<std::int64_t>(voxels.size()));
    lattices.push_back(
        lattice_.anchored_at(key * kTileSide + VoxelKey{kTileSide / 2, kTileSide / 2, level}));
    witnesses.push_back(views_.nearest(lattices.back(), range_m_, kWitnesses, workers_));
  }

  std::vector<Bytes> blobs(keys.size());
  workers_.for_each(keys.size(), 1, [&](std::size_t t) {
    const Open& tile = tiles_.at(keys[t]);
    blobs[t] =
        encode(Tile{without_movers(tile.voxels, lattices[t], witnesses[t]), tile.from_cloud});
  });

  last_ = nullptr;
  for (std::size_t t = 0; t < keys.size(); ++t) {
    store_.put(tile_blob(keys[t]), blobs[t]);
    tiles_.erase(keys[t]);
  }
}

}  // namespace changedet::lidar
