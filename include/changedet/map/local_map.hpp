// The part of a map around the robot, in memory. Tiles load as it nears them.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "changedet/core/parallel.hpp"
#include "changedet/map/map_store.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

using TileSet = std::set<TileKey, KeyOrder>;

/// Takes the blocks of some tiles out of a grid.
inline std::vector<SurfelBlock> extract_tiles(SurfelGrid& grid, const TileSet& tiles) {
  if (tiles.empty()) return {};
  return grid.extract_if(
      [&](const SurfelBlock& block) { return tiles.count(tile_of(block.keys().min)) != 0; });
}

class LocalMap {
 public:
  struct LoadedTile {
    bool from_cloud = false;
    bool in_use = false;  ///< Its surfels hold counts that a drive has added.
    std::vector<Box> vacated;
    std::vector<Keyframe> keyframes;
  };

  /// `source` must outlive it.
  LocalMap(const MapSource& source, double range_m)
      : source_(&source),
        voxel_size_m_(source.voxel_size_m()),
        radius_(range_m / voxel_size_m_ + 1) {}

  const MapSource& source() const { return *source_; }
  double voxel_size_m() const { return voxel_size_m_; }
  const SurfelGrid& surfels() const { return surfels_; }
  SurfelGrid& surfels() { return surfels_; }

  /// Null unless it is loaded.
  const LoadedTile* tile(const TileKey& key) const {
    const auto found = tiles_.find(key);
    return found == tiles_.end() ? nullptr : &found->second;
  }
  LoadedTile& loaded(const TileKey& key) { return tiles_.at(key); }

  void load_around(const Vec3d& position, const Parallel& parallel = {}) {
    load(tiles_near(key_at(position), radius_), parallel);
  }

  void load(std::vector<TileKey> keys, const Parallel& parallel = {}) {
    keys.erase(std::remove_if(keys.begin(), keys.end(),
                              [&](const TileKey& key) { return tile(key) != nullptr; }),
               keys.end());
    std::vector<LoadedTile> read(keys.size());
    std::vector<std::vector<SurfelBlock>> grids(keys.size());
    parallel.for_each(keys.size(), 1, [&](std::size_t i) {
      Tile stored = source_->tile(keys[i]);
      grids[i] = blocks_of(stored.surfels);
      read[i] = {stored.from_cloud, false, std::move(stored.vacated), source_->keyframes(keys[i])};
    });
    for (std::size_t i = 0; i < keys.size(); ++i) {
      for (SurfelBlock& block : grids[i]) surfels_.put(std::move(block));
      tiles_[keys[i]] = std::move(read[i]);
    }
  }

  /// Marks the tiles in range of `position`, and returns those that were not in use before.
  TileSet use_around(const Vec3d& position) {
    TileSet fresh;
    for (const TileKey& key : tiles_near(key_at(position), radius_)) {
      if (!std::exchange(loaded(key).in_use, true)) fresh.insert(key);
    }
    return fresh;
  }

  /// The loaded tiles that are out of range, by a margin that spares a weaving robot reloading.
  TileSet left_behind(const Vec3d& position, bool in_use_too) const {
    TileSet far;
    for (const auto& [key, held] : tiles_) {
      if ((in_use_too || !held.in_use) &&
          distance_to_tile(key, key_at(position)) > radius_ + kTileSide / 2.0)
        far.insert(key);
    }
    return far;
  }

  TileSet all_tiles() const {
    TileSet all;
    for (const auto& [key, held] : tiles_) all.insert(key);
    return all;
  }

  /// Returns their blocks.
  std::vector<SurfelBlock> unload(const TileSet& keys) {
    for (const TileKey& key : keys) tiles_.erase(key);
    return extract_tiles(surfels_, keys);
  }

  /// Those that were taken within range of `position`.
  std::vector<Keyframe> keyframes_near(const Vec3d& position) const {
    std::vector<Keyframe> near;
    for (const auto& [key, held] : tiles_) {
      for (const Keyframe& keyframe : held.keyframes) {
        if (norm(keyframe.pose.translation - position) < radius_ * voxel_size_m_)
          near.push_back(keyframe);
      }
    }
    return near;
  }

 private:
  VoxelKey key_at(const Vec3d& position) const {
    return Lattice::near(voxel_size_m_, position).anchor();
  }

  const MapSource* source_;
  double voxel_size_m_;
  double radius_;  // In voxels.
  SurfelGrid surfels_;
  std::map<TileKey, LoadedTile, KeyOrder> tiles_;
};

}  // namespace changedet
