// Fits a further drive to the map that it extends. Its pose error would otherwise double every
// wall.
#pragma once

#include <optional>
#include <string>

#include "lidar/localiser.hpp"

namespace changedet::lidar {

class DriveAligner {
 public:
  DriveAligner(const BlobStore& store, double voxel_size_m)
      : amendments_(no_edits_, voxel_size_m), map_(store, amendments_), localiser_(voxel_size_m) {}

  /// Nothing for a scan that contradicts the map, and would spoil it.
  std::optional<Pose> align(const Sweep& sweep, const Pose& world_from_sensor, Workers& workers) {
    const Fix fix = localiser_.locate(sweep, world_from_sensor, map_, workers);
    if (fix.status == FrameStatus::ok && !fix.by_ground_alone) {
      ++fitted_;
    } else if (fix.status != FrameStatus::unmapped && is_on_route()) {
      ++misfits_;
      return std::nullopt;
    }
    return fix.map_from_sensor;
  }

  void require_fit() const {
    if (misfits_ <= fitted_) return;
    throw Error(ErrorCode::mismatch,
                std::to_string(misfits_) + " of the " + std::to_string(misfits_ + fitted_) +
                    " scans over the map do not fit it; is the drive of this site, and in the same "
                    "world frame?");
  }

 private:
  /// At the map's fringe, too little is mapped to tell a wrong drive from a right one.
  bool is_on_route() const {
    const VoxelKey here = map_.lattice().anchor();
    const int away = map_.lattice().voxels_in(6);
    return map_.covers(here + VoxelKey{away, 0, 0}) && map_.covers(here - VoxelKey{away, 0, 0}) &&
           map_.covers(here + VoxelKey{0, away, 0}) && map_.covers(here - VoxelKey{0, away, 0});
  }

  Overlay no_edits_;
  Amendments amendments_;
  LocalMap map_;
  Localiser localiser_;
  std::size_t fitted_ = 0, misfits_ = 0;
};

}  // namespace changedet::lidar
