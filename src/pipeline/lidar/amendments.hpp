// Lays accepted changes and ignored regions over the stored tiles.
#pragma once

#include <vector>

#include "pipeline/lidar/format.hpp"

namespace changedet::lidar {

class Amendments {
 public:
  Amendments(const Overlay& overlay, double voxel_size_m)
      : overlay_(overlay), voxel_size_m_(voxel_size_m) {}

  /// Returns the space that accepted changes emptied, which the map's views still show as taken.
  std::vector<KeyBox> apply(const TileKey& key, Tile& tile) const {
    std::vector<KeyBox> vacated;
    for (const AcceptedEvidence& accepted : overlay_.accepted) {
      if (!may_reach(accepted.change.box, key)) continue;
      const Amendment amendment = decode_amendment(accepted.evidence);
      if (!amendment.removed.empty()) vacated.push_back(remove(amendment.removed, tile.voxels));
      for (std::size_t i = 0; i < amendment.added.size(); ++i) {
        if (tile_of(amendment.added.key(i)) == key)
          tile.voxels.at(amendment.added.key(i)) = amendment.added[i];
      }
    }
    return vacated;
  }

  /// The ignored regions that reach within `radius_m` of the lattice's anchor.
  std::vector<Boxf> ignored_near(const Lattice& lattice, float radius_m) const {
    const Vec3d centre = lattice.to_world(Vec3f{});
    std::vector<Boxf> near;
    for (const Box& box : overlay_.ignored) {
      if (box.grown(radius_m).contains(centre))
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

  static KeyBox remove(const VoxelGrid<Voxel>& removed, VoxelGrid<Voxel>& voxels) {
    VoxelGrid<Voxel> kept;
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      if (!removed.contains(voxels.key(i))) kept.at(voxels.key(i)) = voxels[i];
    }
    voxels = std::move(kept);
    KeyBox box;
    for (std::size_t i = 0; i < removed.size(); ++i) box.extend(removed.key(i));
    return box;
  }

  const Overlay& overlay_;
  double voxel_size_m_;
};

}  // namespace changedet::lidar
