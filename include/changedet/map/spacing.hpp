// How far apart a merged cloud's points are, and the voxel that suits it.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/map/deformation.hpp"

namespace changedet {

/// The side of the square of surface that a typical point has to itself, from the distance to its
/// eighth neighbour. 0 if there are too few points to tell.
inline double point_spacing_m(const PointView& points) {
  constexpr std::size_t kProbes = 63, kNeighbours = 8;
  constexpr double kCellM = 10;  // Only points in a probe's own cell are tried.
  struct Probe {
    Vec3f position;
    std::array<float, kNeighbours> nearest;  // Squared distances, as a heap.
  };
  tsl::robin_map<Vec3i, std::vector<Probe>, KeyHash> cells;
  for (std::size_t i = 0; i < kProbes && points.count > 0; ++i) {
    Probe probe{points.position(scramble(i + 1) % points.count), {}};
    probe.nearest.fill(Boxf::kHuge);
    if (is_valid_in_cloud(probe.position))
      cells[cell_under(probe.position, kCellM)].push_back(probe);
  }
  for (std::size_t i = 0; i < points.count; ++i) {
    const Vec3f point = points.position(i);
    auto cell = is_valid_in_cloud(point) ? cells.find(cell_under(point, kCellM)) : cells.end();
    if (cell == cells.end()) continue;
    for (auto& [position, nearest] : cell.value()) {
      const float squared = squared_norm(point - position);
      if (squared >= nearest[0] || squared == 0) continue;
      std::pop_heap(nearest.begin(), nearest.end());
      nearest.back() = squared;
      std::push_heap(nearest.begin(), nearest.end());
    }
  }
  std::vector<float> radii;
  for (const auto& [cell, probes] : cells) {
    for (const Probe& probe : probes) {
      if (probe.nearest[0] < Boxf::kHuge) radii.push_back(std::sqrt(probe.nearest[0]));
    }
  }
  std::sort(radii.begin(), radii.end());
  return radii.empty() ? 0 : radii[radii.size() / 2] * std::sqrt(kPi / kNeighbours);
}

/// A surface must fill most voxels that it crosses, or it has no shape and falls into pieces.
inline double voxel_size_for(double spacing_m, double least_m) {
  constexpr double kOfSpacing = 0.85, kStepsPerM = 20, kLargestM = 2;
  return std::clamp(std::round(kOfSpacing * spacing_m * kStepsPerM) / kStepsPerM, least_m,
                    std::max(least_m, kLargestM));
}

}  // namespace changedet
