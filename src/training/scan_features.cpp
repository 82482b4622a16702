#include "training/scan_features.hpp"

#include <algorithm>

#include "changedet/segment/voxel_model.hpp"
#include "changedet/voxel/filtered_scan.hpp"

namespace changedet::training {

ScanFeatures FeatureExtractor::extract(const Scan& scan) {
  const Lattice lattice = Lattice::near(options_.voxel_size_m, scan.world_from_sensor.translation);
  const FilteredScan filtered = filter_scan(scan, static_cast<float>(options_.min_range_m),
                                            static_cast<float>(options_.max_range_m));
  const ScanVoxels newest = voxelize(filtered, lattice, lattice.to_local(scan.world_from_sensor));
  std::move_backward(recent_.scans.begin(), recent_.scans.end() - 1, recent_.scans.end());
  recent_.scans[0] = {};
  for (std::size_t i = 0; i < newest.size(); ++i)
    recent_.scans[0].at(newest.key(i)) = newest.voxels[i];

  ScanFeatures result{{}, {}, {newest.voxel_of_point.begin(), newest.voxel_of_point.end()}};
  for (std::size_t i = 0; i < newest.size(); ++i) {
    result.centres.push_back(lattice.to_world(lattice.position(newest.key(i), newest.voxels[i])));
    result.features.push_back(
        describe_voxel(recent_, newest.key(i), lattice.voxel_size_m(), kNeutralHeightM));
  }
  return result;
}

}  // namespace changedet::training
