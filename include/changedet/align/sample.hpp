// The few points of a scan that alignment works with.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include "changedet/align/deskew.hpp"
#include "changedet/core/bits.hpp"
#include "changedet/core/dispatch.hpp"
#include "changedet/core/random.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

struct SamplePoint {
  Vec3f point;  ///< In the sensor's frame.
  float phase = 0;
  bool porous = false;  ///< The returns beside it are at scattered depths, as in grass.
};

/// Spread evenly over the surfaces, and shuffled, so that any first part is a smaller sample.
struct AlignmentSample {
  /// For following a drive on a map; for a search among poses; and for a fit that goes into a map,
  /// where its error stays.
  static constexpr std::size_t kTrackingPoints = 900, kSearchPoints = 1500, kMappingPoints = 4000;

  std::vector<SamplePoint> points;
  bool timed = false;         ///< The phases are times, not azimuths.
  bool planar = false;        ///< From a 2D scanner.
  bool has_viewpoint = true;  ///< False for a merged cloud, which may show any side of a surface.
  std::shared_ptr<const SurfelGrid> cloud{};  ///< Its voxels, which stand in for a scan's rays.
  float reach_m = 0;                          ///< Of those.

  /// Whether the phases tell when the points were taken. Azimuths do if they go most of the way
  /// round.
  bool has_sweep() const {
    constexpr int kSectors = 8;
    if (!has_viewpoint) return false;
    std::bitset<kSectors> filled;
    for (const SamplePoint& point : points)
      filled[static_cast<int>(point.phase * kSectors) % kSectors] = true;
    return timed || filled.count() > kSectors / 2;
  }
};

/// As all of a 2D scanner's points are.
inline bool is_in_scan_plane(const Vec3f& point) {
  constexpr float kPlanarRad = 0.005F;
  return std::abs(point.z) <= kPlanarRad * norm(point);
}

namespace detail {

inline std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline std::uint64_t hash_of(const Vec3f& point) {
  return scramble((std::uint64_t{bits_of(point.x)} << 32 | bits_of(point.y)) +
                  bits_of(point.z) * 0x9e3779b97f4a7c15);
}

/// A pseudo-random number from 0 to 1. The hash is weak, so that it vectorises.
inline float lot_of(Vec3f point) {
  const std::uint32_t sum =
      bits_of(point.x) * 0x9e3779b1 + bits_of(point.y) * 0x85ebca6b + bits_of(point.z);
  return static_cast<float>(static_cast<int>((sum ^ sum >> 15) * 0xc2b2ae35 >> 8)) * 0x1p-24F;
}

/// The numbers of about `wanted` of the points in range. Returns thin out with the square of
/// the range, so far ones are drawn more readily, unless they are of a merged cloud.
inline std::vector<std::uint32_t> draw_points(const FilteredScan& scan, float wanted) {
  // Integer weights sum exactly in any order. They are greatest at the maximum range.
  constexpr float kGreatest = 1 << 16;
  const auto weight_of = [scale = kGreatest / square(scan.max_range_m),
                          heaviest = scan.merged ? 0 : kGreatest](Vec3f point) {
    const float scaled = squared_norm(point) * scale;
    return (1 + static_cast<int>(smaller(scaled, heaviest))) &
           -static_cast<int>(all_true(scaled > 0, scaled <= kGreatest));
  };
  std::int64_t total = 1;
  for_each_batch(scan.points.data(), 0, scan.points.size(),
                 [&](std::size_t, std::size_t count, const PointBatch& batch) {
                   int sum = 0;
                   for (std::size_t i = 0; i < count; ++i) sum += weight_of(batch[i]);
                   total += sum;
                 });
  const float chance =
      static_cast<float>(scan.returns) <= wanted ? 1 : wanted / static_cast<float>(total);
  std::vector<std::uint32_t> drawn;
  for_each_batch(scan.points.data(), 0, scan.points.size(),
                 [&](std::size_t first, std::size_t count, const PointBatch& batch) {
                   PointBatch::Array<int> is_drawn;
                   for (std::size_t i = 0; i < count; ++i)
                     is_drawn[i] = static_cast<int>(
                         lot_of(batch[i]) < chance * static_cast<float>(weight_of(batch[i])));
                   PointBatch::Array<std::uint32_t> kept;
                   std::size_t size = 0;
                   for (std::size_t i = 0; i < count; ++i) {
                     kept[size] = static_cast<std::uint32_t>(first + i);
                     size += is_drawn[i];
                   }
                   drawn.insert(drawn.end(), kept.begin(), kept.begin() + size);
                 });
  return drawn;
}

struct Drawn {
  std::uint64_t rank = UINT64_MAX;
  std::size_t index = 0;
};

/// In order. Ranks are uniform, so a counting sort by their first bits leaves little to compare.
template <class Ranked>
std::vector<Ranked> lowest_ranks(const std::vector<Ranked>& drawn, std::size_t most) {
  constexpr int kBits = 12;
  const auto bin_of = [](const Ranked& one) { return one.rank >> (64 - kBits); };
  std::vector<std::uint32_t> starts((1 << kBits) + 1);
  for (const Ranked& one : drawn) ++starts[bin_of(one) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Ranked> sorted(drawn.size());
  for (const Ranked& one : drawn) sorted[starts[bin_of(one)]++] = one;
  if (most < sorted.size()) sorted.resize(starts[bin_of(sorted[most])]);
  std::sort(sorted.begin(), sorted.end(),
            [](const Ranked& a, const Ranked& b) { return a.rank < b.rank; });
  sorted.resize(std::min(most, sorted.size()));
  return sorted;
}

}  // namespace detail

/// It depends on the points, and not on their order.
inline AlignmentSample sample_scan(const FilteredScan& scan, float voxel_m,
                                   std::size_t most_points = AlignmentSample::kSearchPoints) {
  constexpr float kDrawnForEach = 4;
  const bool planar = std::all_of(scan.points.begin(), scan.points.end(), is_in_scan_plane);
  const float cell_voxels = planar ? 0.5F : 2;  // A 2D scan has few points.
  const float to_draw = kDrawnForEach * static_cast<float>(most_points);
  std::vector<detail::Drawn> drawn;
  tsl::robin_map<VoxelKey, std::uint32_t, KeyHash> cells;
  cells.reserve(std::min(static_cast<std::size_t>(to_draw), scan.returns));
  const Lattice lattice(cell_voxels * voxel_m, {});
  for (const std::uint32_t i : widest<detail::draw_points>()(scan, to_draw)) {
    const auto [cell, is_new] = cells.try_emplace(lattice.key_of(scan.points[i]), drawn.size());
    if (is_new) drawn.emplace_back();
    detail::Drawn& held = drawn[cell->second];
    if (const std::uint64_t rank = detail::hash_of(scan.points[i]); rank < held.rank)
      held = {rank, i};
  }
  for (detail::Drawn& one : drawn) one.rank = scramble(one.rank);

  AlignmentSample sample{{}, !scan.phases.empty(), planar};
  sample.points.reserve(std::min(drawn.size(), most_points));
  for (const detail::Drawn& one : detail::lowest_ranks(drawn, most_points))
    sample.points.push_back({scan.points[one.index], phase_of(scan, one.index)});
  if (!scan.merged) return sample;
  const auto cloud = std::make_shared<SurfelGrid>();
  for (const Vec3f& point : scan.points) {
    const Lattice::Place place = Lattice(voxel_m, {}).place_of(point);
    cloud->at(place.key).voxel.offset = place.offset;
  }
  sample.has_viewpoint = false;
  sample.cloud = cloud;
  sample.reach_m = scan.max_range_m;
  return sample;
}

namespace detail {

/// The second difference of the ranges along a beam's sweep, at `at`; 0 if it has no neighbours.
inline float roughness_m(const RangeView& view, const Bearing& at) {
  constexpr int kMostColumns = 6;
  const int column = static_cast<int>(at.column), row = static_cast<int>(at.row);
  if (row < view.first_row() || row >= view.end_row()) return 0;
  float sum_m = 0;
  for (const int side : {-1, 1}) {
    int step = 1;
    while (view.steps_at(RangeView::wrapped(column + side * step), row) == 0) {
      if (++step > kMostColumns) return 0;
    }
    sum_m += view.range_at(RangeView::wrapped(column + side * step), row) - at.range_m;
  }
  return std::abs(sum_m);
}

}  // namespace detail

/// `view` holds the rays of the scan that was sampled.
inline void mark_porous(AlignmentSample& sample, const RangeView& view, float voxel_m) {
  constexpr float kRoughVoxels = 0.5F, kRoughOfRange = 0.005F;
  if (sample.planar) return;
  for (SamplePoint& one : sample.points) {
    const Bearing at = RangeView::bearing_of(one.point);
    one.porous =
        detail::roughness_m(view, at) > kRoughVoxels * voxel_m + kRoughOfRange * at.range_m;
  }
}

}  // namespace changedet
