#include "lidar/patches.hpp"

#include <algorithm>

#include "changedet/changes/watch.hpp"
#include "changedet/voxel/convex_bound.hpp"
#include "lidar/lidar.hpp"

namespace changedet::lidar {
namespace {

/// A patch keeps no shapes, so those that the bound reads are fitted again.
ConvexBound bound_of(const VoxelSet& voxels) {
  SurfelGrid grid;
  for (const auto& [key, voxel] : voxels) grid.at(key).voxel = voxel;
  SurfelGroup surfels;
  for (const VoxelSet::Member& member : voxels) surfels.push_back(grid.find(member.key));
  for (const Surfel* surfel : subsample(surfels, ConvexBound::kMostNormals))
    fit_shape(*grid.find(surfel->key), grid);
  return ConvexBound(surfels);
}

/// The floor and the walls at the rim of a thing that has gone. Its space will count as seen empty,
/// so they must join the map. What stands within it must not.
VoxelSet uncovered_by(const VoxelSet& gone, const DriveCounts& counts,
                      const ChangeTracker& tracker) {
  constexpr float kRimVoxels = 1.5F;
  const ConvexBound bound = bound_of(gone);
  std::vector<VoxelSet::Member> rim;
  counts.for_each_driven(bound.keys().grown(1), [&](const Surfel& surfel) {
    const Surfel* mapped = counts.mapped_at(surfel.key);
    const bool is_mapped = mapped != nullptr && mapped->own.solid() && !gone.contains(surfel.key);
    if (!is_mapped && is_occupied(surfel, 0) &&
        weigh_driven(surfel, 0).verdict != Verdict::evidence &&
        bound.contains(surfel.key, surfel.voxel, kRimVoxels) &&
        !bound.contains(surfel.key, surfel.voxel, -kRimVoxels))
      rim.push_back({surfel.key, surfel.voxel});
  });
  VoxelSet uncovered(std::move(rim));
  tracker.for_each_standing([&](const Track& track) {
    const VoxelSet& present = track.latest.voxels.present;
    if (uncovered.count_shared(present) == 0) return;
    uncovered = uncovered.where([&](const auto& member) { return !present.contains(member.key); });
  });
  return uncovered;
}

/// Whether the last accepted edit on a change's voxels is that change.
bool is_accepted(const ChangeVoxels& voxels, const Box& box, const MapEdits& edits) {
  for (auto edit = edits.accepted.rbegin(); edit != edits.accepted.rend(); ++edit) {
    if (!edit->change.box.overlaps(box)) continue;
    const ChangeVoxels accepted = voxels_of(*edit);
    if (accepted.kind == voxels.kind && likeness_of(voxels, accepted) > 0) return true;
    const ChangeVoxels undone{accepted.kind, accepted.gone, accepted.present};
    if (2 * voxels.count_shared(undone) > voxels.size()) return false;
  }
  return false;
}

}  // namespace

MapEdit edit_for(const ChangeVoxels& change, const DriveCounts& counts,
                 const ChangeTracker& tracker) {
  MapEdit edit{change.present, change.gone};
  if (!change.gone.empty()) edit.added.insert(uncovered_by(change.gone, counts, tracker));
  return edit;
}

ChangeVoxels voxels_of(const AcceptedEvidence& earlier) {
  MapEdit edit = decode_edit(earlier.evidence);
  // All that a disappearance adds is what it uncovered.
  if (earlier.change.kind == ChangeKind::disappeared) edit.added = {};
  return {earlier.change.kind, std::move(edit.added), std::move(edit.removed)};
}

ChangeVoxels open_voxels_of(const AcceptedEvidence& earlier, const MapEdits& edits,
                            double voxel_size_m) {
  return voxels_of(earlier).where([&](const VoxelSet::Member& member) {
    return !edits.ignores(world_position(voxel_size_m, member.key, member.voxel));
  });
}

void add_vacated(const VoxelSet& removed, const KeyBox& region, VoxelMask& vacated) {
  if (!removed.bounds().overlaps(region)) return;
  const ConvexBound bound = bound_of(removed);
  Voxel centre;
  centre.offset = {128, 128, 128};
  for_each_key(bound.keys().within(region), [&](const VoxelKey& key) {
    if (bound.contains(key, centre, 0.5F)) vacated.insert(key);
  });
  for (const VoxelSet::Member& member : removed) vacated.insert(member.key);
}

EarlierState state_of(const AcceptedEvidence& earlier, const BlobStore& store,
                      const MapEdits& edits) {
  const double voxel_size_m = decode_header(read_blob(store, {Layer::lidar_header})).voxel_size_m;
  const ChangeVoxels all = voxels_of(earlier);
  // A tenth may be the floor at its foot, or a rim that the region's edge cuts off.
  const bool is_ignored = 10 * open_voxels_of(earlier, edits, voxel_size_m).size() < all.size();
  return {all.size() == 0 ? Polygon::Ring{} : outline_of(all.keys(), voxel_size_m),
          is_ignored || is_accepted(all, earlier.change.box, edits)};
}

}  // namespace changedet::lidar
