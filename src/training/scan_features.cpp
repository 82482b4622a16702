#include "training/scan_features.hpp"

#include <algorithm>
#include <functional>

#include "changedet/voxel/colouring.hpp"
#include "changedet/voxel/features.hpp"
#include "changedet/voxel/ground.hpp"
#include "changedet/voxel/intensity_rank.hpp"

namespace changedet::training {
namespace {

/// A point that is too near, or not finite, becomes zero, as drivers write a missing return.
std::vector<Vec3f> valid_positions(const PointView& points, double min_range_m) {
  const auto nearest = static_cast<float>(square(min_range_m));
  std::vector<Vec3f> positions(points.count);
  for (std::size_t i = 0; i < points.count; ++i) {
    const float squared = squared_norm(points.position(i));
    if (squared >= nearest && squared < Boxf::kHuge) positions[i] = points.position(i);
  }
  return positions;
}

std::vector<std::uint8_t> intensity_ranks(const PointView& points,
                                          const std::vector<Vec3f>& positions) {
  std::vector<std::uint16_t> bins(points.count, IntensityRank::kLeftOut);
  for (std::size_t i = 0; i < bins.size() && points.has_intensity(); ++i) {
    if (positions[i] != Vec3f{}) bins[i] = IntensityRank::bin_of(points.intensity(i));
  }
  const IntensityRank rank(bins);
  std::vector<std::uint8_t> ranks(bins.size());
  std::transform(bins.begin(), bins.end(), ranks.begin(), std::cref(rank));
  return ranks;
}

std::vector<PointColour> point_colours(const Scan& scan, const std::vector<Vec3f>& positions) {
  if (!scan.images.empty()) return colour_points(positions, scan.images);
  std::vector<PointColour> colours(positions.size());
  for (std::size_t i = 0; i < colours.size() && scan.points.has_colour(); ++i) {
    colours[i] = {scan.points.colour(i), 1};
  }
  return colours;
}

struct ScanVoxels {
  VoxelGrid<Voxel> voxels;
  std::vector<std::int32_t> voxel_of_point;
};

ScanVoxels voxelise(const Scan& scan, const Lattice& lattice, const LidarOptions& options) {
  const std::vector<Vec3f> positions = valid_positions(scan.points, options.min_range_m);
  const std::vector<std::uint8_t> intensities = intensity_ranks(scan.points, positions);
  const std::vector<PointColour> colours = point_colours(scan, positions);
  const Posef local_from_sensor = lattice.to_local(scan.world_from_sensor);
  ScanVoxels result{{}, std::vector<std::int32_t>(positions.size(), -1)};
  VoxelGrid<VoxelMean> sums;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] == Vec3f{} || norm(positions[i]) > options.max_range_m) continue;
    const auto [key, offset] = lattice.place_of(local_from_sensor * positions[i]);
    const std::uint32_t voxel = sums.insert(key);
    sums[voxel].add({offset, intensities[i], colours[i].rgb, colours[i].seen()});
    result.voxel_of_point[i] = static_cast<std::int32_t>(voxel);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) result.voxels.at(sums.key(i)) = sums[i].mean();
  return result;
}

GroundGrid ground_under(const VoxelGrid<Voxel>& voxels, const Lattice& lattice, double range_m) {
  const int half = lattice.voxels_in(static_cast<float>(range_m)) / 2 + 2;
  // Cells are two voxels wide and keep to even keys, so that they stay put as the sensor moves.
  const Vec3i corner{-2 * half - (lattice.anchor().x & 1), -2 * half - (lattice.anchor().y & 1), 0};
  GroundGrid ground;
  ground.reset(corner.cast<float>() * lattice.voxel_size_m(), 2 * lattice.voxel_size_m(), 2 * half);
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    ground.add(lattice.position(voxels.key(i), voxels[i]));
  }
  ground.estimate();
  return ground;
}

}  // namespace

ScanFeatures FeatureExtractor::extract(const Scan& scan) {
  const Lattice lattice = Lattice::near(options_.voxel_size_m, scan.world_from_sensor.translation);
  ScanVoxels newest = voxelise(scan, lattice, options_);
  std::move_backward(recent_.scans.begin(), recent_.scans.end() - 1, recent_.scans.end());
  const VoxelGrid<Voxel>& voxels = recent_.scans[0] = std::move(newest.voxels);
  const GroundGrid ground = ground_under(voxels, lattice, options_.max_range_m);

  ScanFeatures result{{}, {}, std::move(newest.voxel_of_point)};
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    const Vec3f position = lattice.position(voxels.key(i), voxels[i]);
    result.centres.push_back(lattice.to_world(position));
    result.features.push_back(
        describe_voxel(recent_, voxels.key(i), lattice.voxel_size_m(), ground.height_of(position)));
  }
  return result;
}

}  // namespace changedet::training
