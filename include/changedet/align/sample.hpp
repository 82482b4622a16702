// The few points of a scan that alignment works with.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "changedet/align/deskew.hpp"
#include "changedet/core/bits.hpp"
#include "changedet/core/random.hpp"

namespace changedet {

struct SamplePoint {
  Vec3f point;  ///< In the sensor's frame.
  float phase = 0;
};

/// Spread evenly over the surfaces, and shuffled, so that any first part is a smaller sample.
struct AlignmentSample {
  static constexpr std::size_t kMostPoints = 900;

  std::vector<SamplePoint> points;
  bool timed = false;         ///< The phases are times, not azimuths.
  bool planar = false;        ///< From a 2D scanner.
  bool has_viewpoint = true;  ///< False for a merged cloud, which may show any side of a surface.
};

namespace detail {

inline std::uint64_t hash_of(const Vec3f& point) {
  std::uint32_t bits[3];
  std::memcpy(bits, &point, sizeof bits);
  const std::uint64_t sum =
      bits[0] * 0x9e3779b97f4a7c15 + bits[1] * 0xc2b2ae3d27d4eb4f + bits[2] * 0x165667b19e3779f9;
  return (sum ^ sum >> 32) * 0xbf58476d1ce4e5b9;
}

}  // namespace detail

/// It depends on the points, and not on their order.
inline AlignmentSample sample_scan(const FilteredScan& scan, float voxel_m) {
  constexpr float kCellVoxels = 2, kDrawn = 4 * AlignmentSample::kMostPoints;
  constexpr float kPlanarRad = 0.005F;
  // Returns thin out with the square of the range, so far ones are drawn more readily.
  const float squared_range = square(scan.max_range_m), per_area = square(1 / voxel_m);
  const auto weight_of = [&](const Vec3f& point) {
    const float squared = squared_norm(point);
    const bool in_range = all_true(squared > 0, squared <= squared_range);
    return (1 + squared * per_area) * static_cast<float>(in_range);
  };
  std::int64_t total = 0;
  for (const Vec3f& point : scan.points) total += static_cast<std::int64_t>(weight_of(point));
  const float chance =
      static_cast<float>(scan.returns) <= kDrawn ? 1 : kDrawn / static_cast<float>(total + 1);

  struct Drawn {
    std::uint64_t rank = UINT64_MAX;
    std::size_t index = 0;
  };
  tsl::robin_map<VoxelKey, Drawn, KeyHash> cells;
  cells.reserve(static_cast<std::size_t>(kDrawn));
  const Lattice lattice(kCellVoxels * voxel_m, {});
  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    const std::uint64_t hash = detail::hash_of(scan.points[i]);
    if (static_cast<float>(static_cast<int>(hash >> 40)) * 0x1p-24F >=
        chance * weight_of(scan.points[i]))
      continue;
    Drawn& cell = cells[lattice.key_of(scan.points[i])];
    if (const std::uint64_t rank = scramble(hash); rank < cell.rank) cell = {rank, i};
  }
  std::vector<Drawn> drawn;
  drawn.reserve(cells.size());
  for (const auto& [key, cell] : cells) drawn.push_back({scramble(cell.rank), cell.index});
  const auto by_rank = [](const Drawn& a, const Drawn& b) { return a.rank < b.rank; };
  const auto last = drawn.begin() + static_cast<std::ptrdiff_t>(
                                        std::min(drawn.size(), AlignmentSample::kMostPoints));
  std::nth_element(drawn.begin(), last, drawn.end(), by_rank);
  drawn.erase(last, drawn.end());
  std::sort(drawn.begin(), drawn.end(), by_rank);

  AlignmentSample sample{{}, !scan.phases.empty(), true};
  for (const Drawn& one : drawn) {
    const Vec3f& point = scan.points[one.index];
    sample.points.push_back({point, phase_of(scan, one.index)});
    sample.planar = sample.planar && std::abs(point.z) < kPlanarRad * norm(point);
  }
  return sample;
}

}  // namespace changedet
