// A change as the edit that accepts it, and back.
#pragma once

#include "changedet/changes/tracker.hpp"
#include "changedet/evidence/drive_counts.hpp"
#include "lidar/format.hpp"

namespace changedet::lidar {

/// For one of `tracker`'s changes.
MapEdit edit_for(const ChangeVoxels& change, const DriveCounts& counts,
                 const ChangeTracker& tracker);

/// Those of an earlier patrol's change.
ChangeVoxels voxels_of(const AcceptedEvidence& earlier);

/// Those that no edit has since ignored.
ChangeVoxels open_voxels_of(const AcceptedEvidence& earlier, const MapEdits& edits,
                            double voxel_size_m);

/// The space that counts as seen empty once `removed` has been accepted as gone, within `region`.
void add_vacated(const VoxelSet& removed, const KeyBox& region, VoxelMask& vacated);

}  // namespace changedet::lidar
