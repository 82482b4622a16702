// The few points of a scan that alignment works with.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "changedet/align/deskew.hpp"
#include "changedet/core/random.hpp"

namespace changedet {

struct SamplePoint {
  Vec3f point;  ///< In the sensor's frame.
  float phase = 0;
};

/// Spread evenly over the surfaces, and shuffled, so that any first part is a smaller sample.
struct AlignmentSample {
  static constexpr std::size_t kMostPoints = 1500;

  std::vector<SamplePoint> points;
  bool timed = false;         ///< The phases are times, not azimuths.
  bool planar = false;        ///< From a 2D scanner.
  bool has_viewpoint = true;  ///< False for a merged cloud, which may show any side of a surface.
};

namespace detail {

inline std::uint64_t hash_of(const Vec3f& point) {
  std::uint32_t bits[3];
  std::memcpy(bits, &point, sizeof bits);
  return scramble((std::uint64_t{bits[0]} << 32 | bits[1]) + bits[2] * 0x9e3779b97f4a7c15);
}

}  // namespace detail

/// It depends on the points, and not on their order.
inline AlignmentSample sample_scan(const FilteredScan& scan, float voxel_m) {
  constexpr float kCellVoxels = 2, kDrawn = 4 * AlignmentSample::kMostPoints;
  constexpr float kPlanarRad = 0.005F;
  // Returns thin out with the square of the range, so far ones are drawn more readily.
  const auto weight_of = [&](std::size_t i) {
    return scan.in_range(i)
               ? 1 + static_cast<std::int64_t>(squared_norm(scan.points[i]) * square(1 / voxel_m))
               : 0;
  };
  std::int64_t total = 0;
  for (std::size_t i = 0; i < scan.points.size(); ++i) total += weight_of(i);
  const float chance =
      static_cast<float>(scan.returns) <= kDrawn ? 1 : kDrawn / static_cast<float>(total + 1);

  struct Drawn {
    std::uint64_t hash = UINT64_MAX;
    std::size_t index = 0;
  };
  VoxelGrid<Drawn> cells;
  const Lattice lattice(kCellVoxels * voxel_m, {});
  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    const std::uint64_t hash = detail::hash_of(scan.points[i]);
    if (static_cast<float>(static_cast<int>(hash & 0xffffff)) * 0x1p-24F >=
        chance * static_cast<float>(weight_of(i)))
      continue;
    Drawn& cell = cells.at(lattice.key_of(scan.points[i]));
    if (hash < cell.hash) cell = {hash, i};
  }
  std::vector<Drawn> drawn(cells.size());
  for (std::size_t i = 0; i < drawn.size(); ++i)
    drawn[i] = {scramble(cells[i].hash), cells[i].index};
  std::sort(drawn.begin(), drawn.end(),
            [](const Drawn& a, const Drawn& b) { return a.hash < b.hash; });
  drawn.resize(std::min(drawn.size(), AlignmentSample::kMostPoints));

  AlignmentSample sample{{}, !scan.phases.empty(), true};
  for (const Drawn& one : drawn) {
    const Vec3f& point = scan.points[one.index];
    sample.points.push_back({point, phase_of(scan, one.index)});
    sample.planar = sample.planar && std::abs(point.z) < kPlanarRad * norm(point);
  }
  return sample;
}

}  // namespace changedet
