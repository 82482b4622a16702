// Lays accepted changes and ignored regions over the stored tiles.
#pragma once

#include <utility>
#include <vector>

#include "lidar/format.hpp"

namespace changedet::lidar {

struct AmendedTile : Tile {
  /// What accepted changes brought and took, in this tile and just beyond it.
  VoxelGrid<Voxel> added, removed;

  // A change is known by a sample of its voxels, and the next drive draws another.
  bool arrival_is_accepted(const VoxelKey& at) const {
    return !added.empty() && added.any_in(keys_around(at, 2));
  }
  bool departure_is_accepted(const VoxelKey& at) const {
    return !removed.empty() && removed.any_in(keys_around(at, 2));
  }

  /// Empty space that the map's views, being older, still show as taken: under or beside something
  /// that has gone.
  bool is_vacated(const VoxelKey& at) const {
    return !removed.empty() && removed.any_in({at - VoxelKey{1, 1, 1}, at + VoxelKey{1, 1, 12}});
  }
};

class Amendments {
 public:
  Amendments(const Overlay& overlay, double voxel_size_m)
      : overlay_(overlay), voxel_size_m_(voxel_size_m) {}

  AmendedTile apply(const TileKey& key, Tile stored) const {
    AmendedTile tile{std::move(stored), {}, {}};
    for (const AcceptedEvidence& accepted : overlay_.accepted) {
      if (may_reach(accepted.change.box, key))
        amend(tile, key, decode_amendment(accepted.evidence));
    }
    return tile;
  }

  /// The ignored regions that reach within `radius_m` of the lattice's anchor.
  std::vector<Boxf> ignored_near(const Lattice& lattice, float radius_m) const {
    const Vec3d centre = lattice.to_world(Vec3f{});
    std::vector<Boxf> near;
    for (const Box& box : overlay_.ignored) {
      if (box.grown(radius_m + 1).contains(centre))
        near.push_back({lattice.to_local(box.min), lattice.to_local(box.max)});
    }
    return near;
  }

 private:
  bool may_reach(const Box& change, const TileKey& key) const {
    const double side = kTileSide * voxel_size_m_;
    const Box tile{{key.x * side, key.y * side, -Box::kHuge},
                   {(key.x + 1) * side, (key.y + 1) * side, Box::kHuge}};
    return change.grown(4 * voxel_size_m_).overlaps(tile);
  }

  /// `voxels` without those within `radius` of `taken`.
  static VoxelGrid<Voxel> without(const VoxelGrid<Voxel>& voxels, const VoxelGrid<Voxel>& taken,
                                  int radius) {
    VoxelGrid<Voxel> kept;
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      if (!taken.any_in(keys_around(voxels.key(i), radius))) kept.at(voxels.key(i)) = voxels[i];
    }
    return kept;
  }

  /// A later edit overrules an earlier one, so a thing that comes and goes is reported each time.
  static void amend(AmendedTile& tile, const TileKey& key, const Amendment& amendment) {
    const auto& [added, removed] = amendment;
    if (!removed.empty()) tile.voxels = without(tile.voxels, removed, 0);
    tile.added = without(tile.added, removed, 2);
    for (std::size_t i = 0; i < removed.size(); ++i) tile.removed.at(removed.key(i)) = removed[i];
    tile.removed = without(tile.removed, added, 2);
    for (std::size_t i = 0; i < added.size(); ++i) {
      tile.added.at(added.key(i)) = added[i];
      if (tile_of(added.key(i)) == key) tile.voxels.at(added.key(i)) = added[i];
    }
  }

  const Overlay& overlay_;
  double voxel_size_m_;
};

}  // namespace changedet::lidar
