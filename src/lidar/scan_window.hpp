// The last few scans' voxels, anchored to the world. Together they fill the gaps between beams.
#pragma once

#include <algorithm>
#include <array>

#include "changedet/voxel/ground.hpp"
#include "lidar/sweep.hpp"

namespace changedet::lidar {

class ScanWindow {
 public:
  /// Drops the oldest scan and returns its storage, to be filled with the newest.
  VoxelisedScan& advance() {
    std::rotate(scans_.rbegin(), scans_.rbegin() + 1, scans_.rend());
    return scans_[0];
  }

  const VoxelisedScan& newest() const { return scans_[0]; }

  /// Newest first. A key comes once for each scan that hit it.
  template <class Visit>
  void for_each_voxel(const KeyBox& box, Visit&& visit) const {
    for (const VoxelisedScan& scan : scans_) scan.for_each_voxel(box, visit);
  }

  /// Starts `ground` around the lattice's anchor, with the newest scan's voxels.
  void start_ground(GroundGrid& ground, const Lattice& lattice, float range_m) const {
    const int half = lattice.voxels_in(range_m) / 2 + 2;
    const float cell_m = 2 * lattice.voxel_size_m();
    // Cells keep to even keys, so that they stay put as the anchor moves.
    const Vec3i corner{-2 * half - (lattice.anchor().x & 1), -2 * half - (lattice.anchor().y & 1),
                       0};
    ground.reset(corner.cast<float>() * lattice.voxel_size_m(), cell_m, 2 * half);
    for (std::size_t i = 0; i < newest().size(); ++i)
      ground.add(lattice.position(newest().key(i), newest().voxels[i]));
  }

 private:
  std::array<VoxelisedScan, 3> scans_;
};

}  // namespace changedet::lidar
