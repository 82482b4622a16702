// The part of a map around the robot, in memory. Tiles load as it nears them.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/core/parallel.hpp"
#include "changedet/map/map_store.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Takes the blocks of some tiles out of a grid.
inline std::vector<SurfelBlock> extract_tiles(SurfelGrid& grid, const TileSet& tiles) {
  if (tiles.empty()) return {};
  std::optional<TileKey> last;  // Consecutive blocks mostly share a tile.
  bool is_taken = false;
  return grid.extract_if([&](const SurfelBlock& block) {
    const TileKey key = tile_of(block.keys().min);
    if (std::exchange(last, key) != key) is_taken = tiles.count(key) != 0;
    return is_taken;
  });
}

class LocalMap {
 public:
  struct LoadedTile {
    bool from_cloud = false;
    bool in_use = false;  ///< Its surfels hold counts that a drive has added.
    VoxelMask vacated;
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

  /// In all, as a measure of the work done.
  std::size_t surfels_loaded() const { return surfels_loaded_; }

  /// Null unless it is loaded.
  const LoadedTile* tile(const TileKey& key) const {
    const auto found = tiles_.find(key);
    return found == tiles_.end() ? nullptr : &found->second;
  }
  LoadedTile& loaded(const TileKey& key) { return tiles_.at(key); }

  /// Whether a tile or one beside it came from a merged cloud.
  bool is_from_cloud_around(const TileKey& key) const {
    const TileSet around = with_neighbours({key});
    return std::any_of(around.begin(), around.end(), [&](const TileKey& near) {
      return tile(near) != nullptr && tile(near)->from_cloud;
    });
  }

  /// Those within range of `position`.
  std::vector<TileKey> tiles_around(const Vec3d& position) const {
    return tiles_near(key_at(position), radius_);
  }

  void load_around(const Vec3d& position, const Parallel& parallel = {}) {
    load(tiles_around(position), parallel);
  }

  void load(std::vector<TileKey> keys, const Parallel& parallel = {}) {
    keys.erase(std::remove_if(keys.begin(), keys.end(),
                              [&](const TileKey& key) { return tile(key) != nullptr; }),
               keys.end());
    std::vector<ReadTile> read(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (auto begun = ahead_.extract(keys[i])) read[i] = std::move(begun.mapped());
    }
    parallel.for_each(keys.size(), 1, [&](std::size_t i) { read_rest(keys[i], read[i]); });
    for (std::size_t i = 0; i < keys.size(); ++i) {
      for (SurfelBlock& block : read[i].blocks) {
        surfels_loaded_ += block.surfels.size();
        surfels_.put(std::move(block));
      }
      tiles_[keys[i]] = std::move(read[i].tile);
    }
  }

  /// Prefetches part of what a robot at `position` will need next, to spread the reading over
  /// scans. Nothing that it reads is used before `load`. The source must not change.
  void read_ahead(const Vec3d& position) {
    const Vec3d step = position - std::exchange(last_position_, position).value_or(position);
    const double step_voxels = norm(step) / voxel_size_m_;
    if (step_voxels < kStillVoxels) return;
    const VoxelKey here = key_at(position);
    for (auto held = ahead_.begin(); held != ahead_.end();) {
      const bool is_far = distance_to_tile(held->first, here) > radius_ + 2 * kMarginVoxels;
      held = is_far ? ahead_.erase(held) : std::next(held);
    }
    // Twice the margin ahead, the margin to each side in case it turns, and nothing behind.
    std::vector<TileKey> wanted = tiles_near(
        key_at(position + step * (kMarginVoxels / step_voxels)), radius_ + kMarginVoxels);
    std::stable_sort(wanted.begin(), wanted.end(), [&](const TileKey& a, const TileKey& b) {
      return distance_to_tile(a, here) < distance_to_tile(b, here);
    });
    // A tile's worth, and more for a robot that covers much ground between scans.
    double budget =
        kTileCost * (1 + std::min(step_voxels, 2 * kMarginVoxels) * kTilesPerVoxelOfRoute);
    for (const TileKey& key : wanted) {
      while (budget > 0 && tile(key) == nullptr && !ahead_[key].is_whole)
        budget -= read_piece(key, ahead_[key]);
    }
  }

  /// Marks some loaded tiles, and returns those that were not in use before.
  TileSet use(const std::vector<TileKey>& keys) {
    TileSet fresh;
    for (const TileKey& key : keys) {
      if (!std::exchange(loaded(key).in_use, true)) fresh.insert(key);
    }
    return fresh;
  }
  TileSet use_around(const Vec3d& position) { return use(tiles_around(position)); }

  /// The loaded tiles that are out of range, with a margin so that a weaving robot does not reload
  /// them.
  TileSet left_behind(const Vec3d& position, bool in_use_too) const {
    TileSet far;
    for (const auto& [key, held] : tiles_) {
      if ((in_use_too || !held.in_use) &&
          distance_to_tile(key, key_at(position)) > radius_ + kMarginVoxels)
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
  static constexpr double kMarginVoxels = kTileSide / 2.0;
  /// The cost of reading is the time to decode, in units of one keyframe ray.
  static constexpr double kSurfelCost = 4, kKeyframeCost = 6000, kTileCost = 30'000;
  static constexpr double kTilesPerVoxelOfRoute = 0.1;

  struct ReadTile {
    LoadedTile tile;
    std::vector<SurfelBlock> blocks;
    bool is_begun = false, is_whole = false;
  };

  /// Its surfels, or else its next keyframe. Returns the cost.
  double read_piece(const TileKey& key, ReadTile& read) const {
    if (!read.is_begun) {
      Tile stored = source_->tile(key);
      read.blocks = blocks_of(stored.surfels);
      read.tile.from_cloud = stored.from_cloud;
      read.tile.vacated = std::move(stored.vacated);
      read.is_begun = true;
      return kSurfelCost * static_cast<double>(stored.surfels.size());
    }
    const std::optional<Keyframe> next = source_->keyframe(key, read.tile.keyframes.size());
    read.is_whole = !next;
    if (!next) return 0;
    read.tile.keyframes.push_back(*next);
    return kKeyframeCost + static_cast<double>(next->view->size());
  }

  void read_rest(const TileKey& key, ReadTile& read) const {
    if (!read.is_begun) {
      read_piece(key, read);
      read.tile.keyframes = source_->keyframes(key);
      return;
    }
    while (!read.is_whole) read_piece(key, read);
  }

  VoxelKey key_at(const Vec3d& position) const {
    return Lattice::near(voxel_size_m_, position).anchor();
  }

  const MapSource* source_;
  double voxel_size_m_;
  double radius_;  // In voxels.
  SurfelGrid surfels_;
  std::size_t surfels_loaded_ = 0;
  std::map<TileKey, LoadedTile, KeyOrder> tiles_;
  std::map<TileKey, ReadTile, KeyOrder> ahead_;
  std::optional<Vec3d> last_position_;
};

}  // namespace changedet
