// A grid around a lidar, in its own frame, in which a map keeps the shape of the robot's body.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "changedet/core/geometry.hpp"

namespace changedet {

/// Its cells are in metres, whatever the voxel size.
struct BodyGrid {
  static constexpr int kSide = 32;
  static constexpr std::size_t kCells = std::size_t{kSide} * kSide * kSide;
  static constexpr float kCellM = 0.2F;
  static constexpr float kRangeM = (kSide - 1) * kCellM / 2;

  /// Nothing for a point out of range.
  static std::optional<std::size_t> cell_of(const Vec3f& point) {
    if (squared_norm(point) >= square(kRangeM)) return std::nullopt;
    return index_of((point / kCellM + Vec3f{1, 1, 1} * (kSide / 2.0F)).cast<int>());
  }

  static Vec3f centre_of(std::size_t cell) {
    return (place_of(cell).cast<float>() - Vec3f{1, 1, 1} * ((kSide - 1) / 2.0F)) * kCellM;
  }

  /// Calls `visit(other)` for each cell within `radius` along every axis.
  template <class Visit>
  static void for_each_around(std::size_t cell, int radius, const Visit& visit) {
    const Vec3i at = place_of(cell);
    const auto end = [&](int centre) { return std::min(centre + radius + 1, kSide); };
    for (int z = std::max(at.z - radius, 0); z < end(at.z); ++z) {
      for (int y = std::max(at.y - radius, 0); y < end(at.y); ++y) {
        for (int x = std::max(at.x - radius, 0); x < end(at.x); ++x) visit(index_of({x, y, z}));
      }
    }
  }

 private:
  static std::size_t index_of(const Vec3i& at) { return (at.z * kSide + at.y) * kSide + at.x; }
  static Vec3i place_of(std::size_t cell) {
    const auto index = static_cast<int>(cell);
    return {index % kSide, index / kSide % kSide, index / (kSide * kSide)};
  }
};

using BodyCells = std::vector<std::uint16_t>;

}  // namespace changedet
