#include "lidar/edited_map.hpp"

#include <algorithm>
#include <climits>

#include "changedet/map/cloud.hpp"
#include "lidar/patches.hpp"

namespace changedet::lidar {
namespace {

bool may_reach(const Box& change, const TileKey& key, double voxel_size_m) {
  const double side = kTileSide * voxel_size_m;
  const Box tile{{key.x * side, key.y * side, -Box::kHuge},
                 {(key.x + 1) * side, (key.y + 1) * side, Box::kHuge}};
  return change.grown(2 * voxel_size_m).overlaps(tile);
}

/// One tile, while edits are laid over it.
class TileEditor {
 public:
  TileEditor(const TileKey& key, const Tile& tile)
      : keys_{key * kTileSide - VoxelKey{0, 0, INT_MAX},
              key * kTileSide + VoxelKey{kTileSide - 1, kTileSide - 1, INT_MAX}} {
    for (SurfelBlock& block : blocks_of(tile.surfels)) grid_.put(std::move(block));
  }

  void apply(const AcceptedEvidence& accepted) {
    const MapEdit edit = decode_edit(accepted.evidence);
    add_vacated(edit.removed, keys_, vacated_);
    for (const VoxelSet::Member& member : edit.removed) {
      if (Surfel* surfel = grid_.find(member.key)) surfel->optional = true;
      if (SurfelBlock* block = grid_.find_block(block_of(member.key)); block && !accepted.either)
        block->erase(std::uint64_t{1} << slot_of(member.key));
    }
    for (const auto& [key, voxel] : edit.added) {
      Surfel& surfel = grid_.at(key) = surfel_without_rays(key, voxel);
      // What a departure uncovered is known from one drive's glimpse, and is not missed later.
      surfel.optional = accepted.either || accepted.change.kind == ChangeKind::disappeared;
      added_.insert(key);
    }
  }

  /// Shapes are fitted last, so that one that a later edit removed costs nothing.
  void write_to(Tile& tile) {
    tile.surfels.clear();
    for (SurfelBlock& block : grid_.blocks()) {
      if (!keys_.contains(block.keys().min)) continue;
      for (Surfel& surfel : block.surfels) {
        if (added_.contains(surfel.key)) fit_shape(surfel, grid_);
        tile.surfels.push_back(surfel);
      }
    }
    tile.vacated = std::move(vacated_);
  }

 private:
  KeyBox keys_;
  SurfelGrid grid_;
  VoxelMask added_, vacated_;
};

}  // namespace

// A later edit overrules an earlier one, so a thing that comes and goes is reported each time.
void apply_edits(const MapEdits& edits, double voxel_size_m, const TileKey& key, Tile& tile) {
  std::optional<TileEditor> editor;
  for (const AcceptedEvidence& accepted : edits.accepted) {
    if (!may_reach(accepted.change.box, key, voxel_size_m)) continue;
    if (!editor) editor.emplace(key, tile);
    editor->apply(accepted);
  }
  if (editor) editor->write_to(tile);
}

Tile EditedMap::tile(const TileKey& key) const {
  Tile tile = StoredMap::tile(key);
  apply_edits(edits_, voxel_size_m(), key, tile);
  return tile;
}

}  // namespace changedet::lidar
