#include "lidar/local_map.hpp"

#include <algorithm>

namespace changedet::lidar {
namespace {

std::vector<Vec3f> lowest_of_columns(const MapTile& tile) {
  constexpr int kSide = kTileSide / 2;
  std::vector<Vec3f> lowest(std::size_t{kSide} * kSide, {0, 0, Boxf::kHuge});
  for (std::size_t i = 0; i < tile.voxels.size(); ++i) {
    const VoxelKey key = tile.voxels.key(i) - tile.key * kTileSide;
    Vec3f& column = lowest[key.y / 2 * kSide + key.x / 2];
    if (tile.positions[i].z < column.z) column = tile.positions[i];
  }
  const auto is_empty = [](const Vec3f& column) { return column.z == Boxf::kHuge; };
  lowest.erase(std::remove_if(lowest.begin(), lowest.end(), is_empty), lowest.end());
  return lowest;
}

}  // namespace

bool within_reach(const TileKey& tile, const VoxelKey& centre, int radius) {
  const auto apart = [](int first, int at) {
    return static_cast<double>(std::clamp(at, first, first + kTileSide - 1)) - at;
  };
  return std::hypot(apart(tile.x * kTileSide, centre.x), apart(tile.y * kTileSide, centre.y)) <=
         radius;
}

std::unique_ptr<MapTile> LocalMap::load(const TileKey& key) const {
  auto loaded = std::make_unique<MapTile>();
  static_cast<AmendedTile&>(*loaded) = amendments_.apply(key, read_tile(store_, key));
  loaded->key = key;
  if (loaded->voxels.empty()) return loaded;

  loaded->lattice = lattice_.anchored_at(loaded->voxels.key(0));
  loaded->positions.resize(loaded->voxels.size());
  for (std::size_t i = 0; i < loaded->voxels.size(); ++i) {
    loaded->positions[i] = loaded->lattice.position(loaded->voxels.key(i), loaded->voxels[i]);
    loaded->covered.set(MapTile::patch_of(loaded->voxels.key(i)));
  }
  loaded->lowest = lowest_of_columns(*loaded);
  loaded->support.resize(loaded->voxels.size());
  return loaded;
}

void LocalMap::focus(const Lattice& lattice, float radius_m, Workers& workers) {
  const int radius = lattice.voxels_in(radius_m), half = radius / kTileSide + 1;
  const TileKey corner = tile_of(lattice.anchor()) - TileKey{half, half, 0};
  const unsigned side = 2 * half + 1;

  std::vector<std::unique_ptr<MapTile>> table(std::size_t{side} * side);
  for (std::unique_ptr<MapTile>& held : table_) {
    if (!held) continue;
    const Vec3<unsigned> at = (held->key - corner).cast<unsigned>();
    if (at.x < side && at.y < side) table[at.y * side + at.x] = std::move(held);
  }
  lattice_ = lattice;
  corner_ = corner;
  side_ = side;
  table_ = std::move(table);
  filled_.clear();

  const auto key_of = [&](std::size_t slot) {
    return corner + Vec3<std::size_t>{slot % side, slot / side, 0}.cast<int>();
  };
  std::vector<std::size_t> near, missing;
  for (std::size_t slot = 0; slot < table_.size(); ++slot) {
    if (!within_reach(key_of(slot), lattice.anchor(), radius)) continue;
    near.push_back(slot);
    if (!table_[slot]) missing.push_back(slot);
  }
  workers.for_each(missing.size(), 1,
                   [&](std::size_t i) { table_[missing[i]] = load(key_of(missing[i])); });
  for (const std::size_t slot : near) {
    if (!table_[slot]->voxels.empty()) filled_.push_back(table_[slot].get());
  }
}

bool LocalMap::covers(const VoxelKey& key) const {
  for (const VoxelKey& step : {VoxelKey{-2, -2, 0}, {2, -2, 0}, {-2, 2, 0}, {2, 2, 0}}) {
    const MapTile* found = tile_at(key + step);
    if (found != nullptr && found->covered[MapTile::patch_of(key + step)]) return true;
  }
  return false;
}

void LocalMap::add_ground(GroundGrid& ground) const {
  for (const MapTile* held : filled_) {
    const Vec3f origin = origin_of(*held);
    for (const Vec3f& lowest : held->lowest) ground.add(origin + lowest);
  }
}

}  // namespace changedet::lidar
