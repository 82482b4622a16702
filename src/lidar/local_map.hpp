// The map's tiles around the robot. They load as it comes near and are dropped behind it.
#pragma once

#include <bitset>
#include <memory>
#include <vector>

#include "changedet/voxel/ground.hpp"
#include "kernels/workers.hpp"
#include "lidar/amendments.hpp"

namespace changedet::lidar {

struct MapTile : AmendedTile {
  static constexpr int kPatchSide = kTileSide / 4;

  TileKey key;
  Lattice lattice;                               ///< Of `positions` and `lowest`.
  std::vector<Vec3f> positions;                  ///< Of each voxel.
  std::vector<Vec3f> lowest;                     ///< Of each 2x2 columns.
  std::bitset<kPatchSide * kPatchSide> covered;  ///< Which 4x4 columns hold anything.

  std::vector<std::uint8_t> support;  ///< How firmly this drive has seen each voxel still there.

  static int patch_of(const VoxelKey& key) {
    return (key.y >> 2 & (kPatchSide - 1)) * kPatchSide + (key.x >> 2 & (kPatchSide - 1));
  }
};

/// Whether a tile comes within `radius` voxels of `centre`, seen from above.
bool within_reach(const TileKey& tile, const VoxelKey& centre, int radius);

class LocalMap {
 public:
  LocalMap(const BlobStore& store, const Amendments& amendments)
      : store_(store), amendments_(amendments) {}

  /// Holds the tiles within `radius_m` of the lattice's anchor, and answers in that lattice.
  void focus(const Lattice& lattice, float radius_m, Workers& workers);

  const Lattice& lattice() const { return lattice_; }
  /// Those that hold voxels.
  const std::vector<MapTile*>& tiles() const { return filled_; }
  MapTile* tile_at(const VoxelKey& key) const { return tile(tile_of(key)); }
  Vec3f origin_of(const MapTile& tile) const {
    return lattice_.to_local(tile.lattice.to_world(Vec3f{}));
  }

  /// Whether anything is mapped above or below `key`, give or take two voxels.
  bool covers(const VoxelKey& key) const;

  void add_ground(GroundGrid& ground) const;

  /// Calls `visit(key, tile, index)`.
  template <class Visit>
  void for_each_entry(const KeyBox& box, Visit&& visit) const {
    const TileKey low = tile_of(box.min), high = tile_of(box.max);
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        MapTile* found = tile({x, y, 0});
        if (found == nullptr) continue;
        found->voxels.for_each_in(
            box, [&](const VoxelKey& key, std::uint32_t i) { visit(key, *found, i); });
      }
    }
  }

  template <class Visit>
  void for_each_voxel(const KeyBox& box, Visit&& visit) const {
    for_each_entry(box, [&](const VoxelKey& key, const MapTile& in, std::uint32_t i) {
      visit(key, in.voxels[i]);
    });
  }

 private:
  MapTile* tile(const TileKey& key) const {
    const auto x = static_cast<unsigned>(key.x - corner_.x),
               y = static_cast<unsigned>(key.y - corner_.y);
    return x < side_ && y < side_ ? table_[y * side_ + x].get() : nullptr;
  }
  std::unique_ptr<MapTile> load(const TileKey& key) const;

  const BlobStore& store_;
  const Amendments& amendments_;
  Lattice lattice_;
  TileKey corner_;
  unsigned side_ = 0;
  std::vector<std::unique_ptr<MapTile>> table_;
  std::vector<MapTile*> filled_;
};

}  // namespace changedet::lidar
