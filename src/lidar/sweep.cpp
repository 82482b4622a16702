#include "lidar/sweep.hpp"

#include <algorithm>

#include "changedet/voxel/intensity_rank.hpp"
#include "kernels/kernels.hpp"

namespace changedet::lidar {
namespace {

constexpr std::size_t kPointChunk = 8192;
constexpr float kMaxReturnM = 1e4F;  // Farther than any lidar sees: a corrupt value.
constexpr float kViewMarginM = 3;

void read_colours(const Scan& scan, const std::vector<Vec3f>& points,
                  std::vector<PointColour>& colours) {
  colours.clear();
  if (!scan.images.empty()) {
    colours = colour_points(points, scan.images);
  } else if (scan.points.has_colour()) {
    colours.resize(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) colours[i] = {scan.points.colour(i), 1};
  }
}

}  // namespace

std::vector<std::uint8_t> rank_intensities(const PointView& points) {
  if (!points.has_intensity()) return {};
  std::vector<std::uint16_t> bins(points.count);
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const float squared = squared_norm(points.position(i));
    const bool valid = squared > 0 && squared < Boxf::kHuge;
    bins[i] = valid ? IntensityRank::bin_of(points.intensity(i)) : IntensityRank::kLeftOut;
  }
  const IntensityRank rank(bins);
  std::vector<std::uint8_t> ranks(bins.size());
  std::transform(bins.begin(), bins.end(), ranks.begin(), std::cref(rank));
  return ranks;
}

void Sweep::read_geometry(const PointView& input, const LidarOptions& options, Workers& workers) {
  max_range_m = static_cast<float>(options.max_range_m);
  const float nearest = std::max(square(static_cast<float>(options.min_range_m)), 1e-6F);
  points.resize(input.count);
  bearings.resize(input.count);
  workers.for_chunks(points.size(), kPointChunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Vec3f point = input.position(i);
      const float squared = squared_norm(point);
      points[i] = squared >= nearest && squared < square(kMaxReturnM) ? point : Vec3f{};
    }
    for (std::size_t i = begin; i < end; ++i) bearings[i] = RangeView::bearing_of(points[i]);
  });
  returns = std::count_if(bearings.begin(), bearings.end(),
                          [](const Bearing& b) { return b.range_m > 0; });
}

void Sweep::read_appearance(const Scan& scan) {
  intensities = rank_intensities(scan.points);
  read_colours(scan, points, colours);
}

void Sweep::fill(RangeView& view) const { view.assign(bearings, max_range_m + kViewMarginM); }

void VoxelisedScan::assign(const Sweep& sweep, const Lattice& lattice,
                           const Posef& local_from_sensor) {
  sums.clear();
  voxel_of_point.assign(sweep.points.size(), kNoVoxel);
  std::array<Vec3f, 512> local;
  std::uint32_t last = kNoVoxel;
  for (std::size_t begin = 0; begin < sweep.points.size(); begin += local.size()) {
    const std::size_t count = std::min(local.size(), sweep.points.size() - begin);
    kernels::transform_points(local_from_sensor, {&sweep.points[begin], count},
                              {local.data(), count});
    for (std::size_t i = begin; i < begin + count; ++i) {
      if (!sweep.in_range(i)) continue;
      const auto [key, offset] = lattice.place_of(local[i - begin]);
      const PointColour colour = sweep.colours.empty() ? PointColour{} : sweep.colours[i];
      const std::uint8_t intensity = sweep.intensities.empty() ? 0 : sweep.intensities[i];
      if (last == kNoVoxel || key != sums.key(last)) last = sums.insert(key);
      voxel_of_point[i] = last;
      sums[last].add({offset, intensity, colour.rgb, colour.seen()});
    }
  }
  voxels.resize(sums.size());
  for (std::size_t i = 0; i < voxels.size(); ++i) voxels[i] = sums[i].mean();
}

}  // namespace changedet::lidar
