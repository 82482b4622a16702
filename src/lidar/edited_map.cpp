#include "lidar/edited_map.hpp"

#include <algorithm>

#include "changedet/map/cloud.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet::lidar {
namespace {

bool may_reach(const Box& change, const TileKey& key, double voxel_size_m) {
  const double side = kTileSide * voxel_size_m;
  const Box tile{{key.x * side, key.y * side, -Box::kHuge},
                 {(key.x + 1) * side, (key.y + 1) * side, Box::kHuge}};
  return change.grown(2 * voxel_size_m).overlaps(tile);
}

void take_away(Tile& tile, const VoxelGrid<Voxel>& removed, bool either, double voxel_size_m) {
  if (removed.empty()) return;
  Box& vacated = tile.vacated.emplace_back();
  for (std::size_t i = 0; i < removed.size(); ++i)
    vacated.extend(world_position(voxel_size_m, removed.key(i), removed[i]));
  vacated = vacated.grown(voxel_size_m / 4);
  const auto is_removed = [&](const Surfel& surfel) { return removed.contains(surfel.key); };
  for (Surfel& surfel : tile.surfels) surfel.optional |= is_removed(surfel);
  if (!either)
    tile.surfels.erase(std::remove_if(tile.surfels.begin(), tile.surfels.end(), is_removed),
                       tile.surfels.end());
}

void bring(Tile& tile, const TileKey& key, const VoxelGrid<Voxel>& added,
           const AcceptedEvidence& accepted) {
  if (added.empty()) return;
  SurfelGrid grid;
  for (const Surfel& surfel : tile.surfels) grid.at(surfel.key) = surfel;
  for (std::size_t i = 0; i < added.size(); ++i) {
    Surfel& surfel = grid.at(added.key(i));
    surfel = surfel_without_rays(added.key(i), added[i]);
    // What a departure uncovered is known from one drive's glimpse, and is not missed later.
    surfel.optional = accepted.either || accepted.change.kind == ChangeKind::disappeared;
  }
  for (std::size_t i = 0; i < added.size(); ++i) fit_shape(*grid.find(added.key(i)), grid);
  tile.surfels.clear();
  for (const SurfelBlock& block : grid.blocks()) {
    if (tile_of(block.keys().min) == key)
      tile.surfels.insert(tile.surfels.end(), block.surfels.begin(), block.surfels.end());
  }
}

}  // namespace

// A later edit overrules an earlier one, so a thing that comes and goes is reported each time.
Tile EditedMap::tile(const TileKey& key) const {
  Tile edited = StoredMap::tile(key);
  for (const AcceptedEvidence& accepted : edits_.accepted) {
    if (!may_reach(accepted.change.box, key, voxel_size_m())) continue;
    const MapEdit edit = decode_edit(accepted.evidence);
    take_away(edited, edit.removed, accepted.either, voxel_size_m());
    bring(edited, key, edit.added, accepted);
  }
  return edited;
}

}  // namespace changedet::lidar
