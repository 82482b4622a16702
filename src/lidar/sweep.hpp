// One scan's returns, cleaned and in the sensor's frame, and their voxels once a pose is known.
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/lidar_options.hpp"
#include "changedet/voxel/colouring.hpp"
#include "changedet/voxel/range_view.hpp"
#include "changedet/voxel/voxel.hpp"
#include "kernels/workers.hpp"

namespace changedet::lidar {

/// Each array has one entry for each input point, or none.
struct Sweep {
  std::vector<Vec3f> points;
  std::vector<Bearing> bearings;  ///< With a range of zero for an invalid point.
  std::vector<std::uint8_t> intensities;
  std::vector<PointColour> colours;
  std::size_t returns = 0;  ///< The valid points.
  float max_range_m = 0;

  void read_geometry(const PointView& input, const LidarOptions& options, Workers& workers);
  /// After `read_geometry`.
  void read_appearance(const Scan& scan);

  bool in_range(std::size_t i) const {
    return bearings[i].range_m > 0 && bearings[i].range_m <= max_range_m;
  }
  void fill(RangeView& view) const;
};

struct VoxelisedScan {
  static constexpr std::uint32_t kNoVoxel = VoxelGrid<VoxelMean>::kNone;

  VoxelGrid<VoxelMean> sums;
  std::vector<Voxel> voxels;                  ///< By the index in `sums`.
  std::vector<std::uint32_t> voxel_of_point;  ///< `kNoVoxel` if invalid or out of range.

  void assign(const Sweep& sweep, const Lattice& lattice, const Posef& local_from_sensor);

  std::size_t size() const { return voxels.size(); }
  const VoxelKey& key(std::size_t i) const { return sums.key(i); }

  template <class Visit>
  void for_each_voxel(const KeyBox& box, Visit&& visit) const {
    sums.for_each_in(box, [&](const VoxelKey& at, std::uint32_t i) { visit(at, voxels[i]); });
  }
};

/// Ranks among the finite, nonzero `points`; empty if they have no intensity.
std::vector<std::uint8_t> rank_intensities(const PointView& points);

}  // namespace changedet::lidar
