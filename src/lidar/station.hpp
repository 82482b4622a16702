// Where a range view was taken and which way it looked, which says whether another adds to it.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>

#include "changedet/core/pose.hpp"
#include "changedet/voxel/range_view.hpp"

namespace changedet::lidar {

struct Station {
  Pose pose;
  std::uint64_t field = 0;  ///< Which of 16 sectors, in each of 4 bands of elevation, had returns.
  double spacing_m = 0;     ///< A like view nearer than this adds little.

  /// Views are spaced by their size, so a sparse lidar keeps more and each costs about the same.
  static Station of(const Pose& world_from_sensor, Span<const Bearing> bearings) {
    constexpr double kReturnsPerMetre = 40'000, kLeastSpacingM = 1, kMostSpacingM = 4;
    constexpr int kSectors = 16, kBandRows = RangeView::kAllRows / 8;  // About 14 degrees.
    std::uint64_t field = 0;
    std::size_t returns = 0;
    for (const Bearing& bearing : bearings) {
      if (bearing.range_m == 0) continue;
      const int sector =
          RangeView::wrapped(static_cast<int>(bearing.column)) / (RangeView::kColumns / kSectors);
      const int band = std::clamp(static_cast<int>(bearing.row) / kBandRows - 2, 0, 3);
      field |= std::uint64_t{1} << (band * kSectors + sector);
      ++returns;
    }
    const double spacing_m = static_cast<double>(returns) / kReturnsPerMetre;
    return {world_from_sensor, field, std::clamp(spacing_m, kLeastSpacingM, kMostSpacingM)};
  }

  bool is_near(const Pose& other, double metres, double angle_rad) const {
    return norm(pose.translation - other.translation) < metres &&
           (pose.inverse() * other).angle_rad() < angle_rad;
  }

  /// A robot's left lidar does not cover its right one, however close they are mounted.
  bool covers(const Station& other) const {
    const auto count = [](std::uint64_t bits) { return std::bitset<64>(bits).count(); };
    return is_near(other.pose, other.spacing_m, radians(30)) &&
           3 * count(field & other.field) >= 2 * count(other.field);
  }
};

}  // namespace changedet::lidar
