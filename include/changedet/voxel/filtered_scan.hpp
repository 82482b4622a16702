// One scan's valid returns in the sensor's frame, and their voxels once a pose is known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/core/parallel.hpp"
#include "changedet/core/point_batch.hpp"
#include "changedet/voxel/colouring.hpp"
#include "changedet/voxel/intensity_rank.hpp"
#include "changedet/voxel/sweep_times.hpp"
#include "changedet/voxel/voxel.hpp"

namespace changedet {

/// Ranks among the finite, nonzero `points`; empty if they have no intensity.
inline std::vector<std::uint8_t> rank_intensities(const PointView& points) {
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

/// Each array has one entry for each input point, or none.
struct FilteredScan {
  std::vector<Vec3f> points;  ///< Zero where the input was invalid or too near.
  std::vector<float> phases;  ///< Each point's time, from 0 to 1 over the sweep.
  std::vector<std::uint8_t> intensities;
  std::vector<PointColour> colours;
  std::size_t returns = 0;  ///< The valid points, at any range.
  float max_range_m = 0;
  float stamp_phase = 0.5F;  ///< The phase of the frame's stamp, which its pose belongs to.
  std::uint32_t lidar = 0;
  bool merged = false;  ///< They are a piece of a merged cloud, about its middle, and have no rays.
  std::optional<Pose> sensor_from_points{};  ///< If `turn_optical_frame` has turned them.

  Pose pose_of_points(const Pose& world_from_sensor) const {
    return sensor_from_points ? world_from_sensor * *sensor_from_points : world_from_sensor;
  }

  bool in_range(std::size_t i) const {
    const float squared = squared_norm(points[i]);
    return squared > 0 && squared <= square(max_range_m);
  }
};

namespace detail {

/// Some drivers write a ray without a return as a point at their greatest range. Many points at
/// just the range of the farthest are those, since a surface's would be spread by noise.
inline void drop_placeholders(FilteredScan& scan, float farthest_squared) {
  constexpr float kSameRange = 2e-4F;  // A share of the range: what rounding to millimetres leaves.
  constexpr std::size_t kLeastCount = 8, kLeastOneIn = 200;
  const auto is_farthest = [least = farthest_squared * (1 - 2 * kSameRange)](const Vec3f& point) {
    return squared_norm(point) > least;
  };
  const auto count =
      static_cast<std::size_t>(std::count_if(scan.points.begin(), scan.points.end(), is_farthest));
  if (count < std::max(kLeastCount, scan.returns / kLeastOneIn)) return;
  std::replace_if(scan.points.begin(), scan.points.end(), is_farthest, Vec3f{});
  scan.returns -= count;
}

inline void rotate_all(std::vector<Vec3f>& points, const Pose& turn) {
  const Posef single = turn.cast<float>();
  for (Vec3f& point : points) point = single.rotate(point);
}

}  // namespace detail

/// For `FilteredScan::colours`, before the points are deskewed. Alignment needs none, so the two
/// can run side by side.
inline std::vector<PointColour> colours_of(const Scan& scan, const FilteredScan& filtered) {
  if (!scan.images.empty() && !filtered.sensor_from_points)
    return colour_points(filtered.points, scan.images);
  if (!scan.images.empty()) {
    std::vector<Vec3f> as_given = filtered.points;
    detail::rotate_all(as_given, *filtered.sensor_from_points);
    return colour_points(as_given, scan.images);
  }
  std::vector<PointColour> colours(scan.points.has_colour() ? scan.points.count : 0);
  for (std::size_t i = 0; i < colours.size(); ++i) colours[i] = {scan.points.colour(i), 1};
  return colours;
}

/// All but the colours.
inline FilteredScan filter_points(const Scan& scan, float min_range_m, float max_range_m,
                                  const Parallel& parallel = {}) {
  constexpr float kLeastRangeM = 1e-3F,
                  kCorruptM = 1e4F;  // The second is farther than any lidar sees.
  const float nearest = square(std::max(min_range_m, kLeastRangeM));
  FilteredScan filtered;
  filtered.max_range_m = max_range_m;
  filtered.lidar = scan.lidar;
  const auto read_geometry = [&, input = scan.points] {
    filtered.points.resize(input.count);
    float farthest = 0;
    for (std::size_t i = 0; i < input.count; ++i) {
      const Vec3f point = input.position(i);
      const float squared = squared_norm(point);
      if (!(squared >= nearest && squared < square(kCorruptM))) continue;
      filtered.points[i] = point;
      farthest = std::max(farthest, squared);
      ++filtered.returns;
    }
    detail::drop_placeholders(filtered, farthest);
    SweepTimes times = sweep_times(input, filtered.points, scan.time_s);
    filtered.phases = std::move(times.phases);
    filtered.stamp_phase = times.stamp_phase;
  };
  parallel.all(read_geometry, [&] { filtered.intensities = rank_intensities(scan.points); });
  return filtered;
}

inline FilteredScan filter_scan(const Scan& scan, float min_range_m, float max_range_m,
                                const Parallel& parallel = {}) {
  FilteredScan filtered = filter_points(scan, min_range_m, max_range_m, parallel);
  filtered.colours = colours_of(scan, filtered);
  return filtered;
}

/// A depth camera looks along its z axis, where a lidar has its pole and a `RangeView` is coarsest.
/// So a scan that lies all in a cone about z is turned to x forward, y left and z up.
inline void turn_optical_frame(FilteredScan& scan) {
  constexpr float kLeastCosine = 0.3F;  // Of 72 degrees from the axis.
  const auto is_ahead = [](const Vec3f& point) { return point.z >= kLeastCosine * norm(point); };
  if (scan.returns == 0 || !std::all_of(scan.points.begin(), scan.points.end(), is_ahead)) return;
  scan.sensor_from_points = Pose{{{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}}, {}};
  detail::rotate_all(scan.points, scan.sensor_from_points->inverse());
}

struct ScanVoxels {
  using Block = VoxelGrid<VoxelMean>::Block;
  static constexpr std::uint32_t kNoVoxel = VoxelGrid<VoxelMean>::kNone;

  VoxelGrid<VoxelMean> sums;
  std::vector<Voxel> voxels;                  ///< By the index in `sums`.
  std::vector<std::uint32_t> voxel_of_point;  ///< `kNoVoxel` if invalid or out of range.

  std::size_t size() const { return voxels.size(); }
  const VoxelKey& key(std::size_t i) const { return sums.key(i); }

  template <class Visit>
  void for_each_voxel(const KeyBox& box, Visit&& visit) const {
    sums.for_each_in(box, [&](const VoxelKey& at, std::uint32_t i) { visit(at, voxels[i]); });
  }
};

/// `spent` may be an earlier scan's, whose memory is then used again.
inline ScanVoxels voxelize(const FilteredScan& scan, Lattice lattice, Posef local_from_sensor,
                           ScanVoxels spent = {}) {
  ScanVoxels result = std::move(spent);
  VoxelGrid<VoxelMean>& sums = result.sums;
  sums.clear();
  result.voxel_of_point.assign(scan.points.size(), ScanVoxels::kNoVoxel);
  for_each_batch(
      scan.points.data(), 0, scan.points.size(),
      [&](std::size_t first, std::size_t count, const PointBatch& batch) {
        PointBatch::Array<int> x, y, z;
        for (std::size_t n = 0; n < count; ++n) {
          Vec3i fine = lattice.fine_key_of(local_from_sensor * batch[n]);
          x[n] = fine.x;
          y[n] = fine.y;
          z[n] = fine.z;
        }
        for (std::size_t n = 0, i = first; n < count; ++n, ++i) {
          if (!scan.in_range(i)) continue;
          const auto [key, offset] = lattice.place_at({x[n], y[n], z[n]});
          const PointColour colour = scan.colours.empty() ? PointColour{} : scan.colours[i];
          const std::uint8_t intensity = scan.intensities.empty() ? 0 : scan.intensities[i];
          const std::uint32_t voxel = result.voxel_of_point[i] = sums.insert(key);
          sums[voxel].add({offset, intensity, colour.rgb, colour.seen()});
        }
      });
  result.voxels.resize(sums.size());
  for (std::size_t i = 0; i < result.size(); ++i) result.voxels[i] = sums[i].mean();
  return result;
}

}  // namespace changedet
