#include "pipeline/lidar/open_tiles.hpp"

#include "pipeline/lidar/local_map.hpp"
#include "pipeline/lidar/movers.hpp"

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
  for (std::size_t i = 0; i < stored.voxels.size(); ++i)
    tile.sums.at(stored.voxels.key(i)).add(stored.voxels[i], kStoredWeight);
  return tile;
}

void OpenTiles::add(const VoxelKey& key, const Voxel& voxel, bool from_cloud) {
  if (last_ == nullptr || last_key_ != tile_of(key)) {
    last_ = &open(tile_of(key));
    last_key_ = tile_of(key);
  }
  last_->sums.at(key).add(voxel);
  last_->from_cloud |= from_cloud;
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
    const VoxelGrid<VoxelMean>& sums = tiles_.at(key).sums;
    int lowest = sums.key(0).z;
    for (std::size_t i = 0; i < sums.size(); ++i) lowest = std::min(lowest, sums.key(i).z);
    lattices.push_back(
        lattice_.anchored_at(key * kTileSide + VoxelKey{kTileSide / 2, kTileSide / 2, lowest}));
    witnesses.push_back(views_.nearest(lattices.back(), range_m_, kWitnesses, workers_));
  }

  std::vector<Bytes> blobs(keys.size());
  workers_.for_each(keys.size(), 1, [&](std::size_t t) {
    const Open& tile = tiles_.at(keys[t]);
    VoxelGrid<Voxel> means;
    for (std::size_t i = 0; i < tile.sums.size(); ++i)
      means.at(tile.sums.key(i)) = tile.sums[i].mean();
    blobs[t] = encode(Tile{without_movers(means, lattices[t], witnesses[t]), tile.from_cloud});
  });

  last_ = nullptr;
  for (std::size_t t = 0; t < keys.size(); ++t) {
    store_.put(tile_blob(keys[t]), blobs[t]);
    tiles_.erase(keys[t]);
  }
}

}  // namespace changedet::lidar
