// Finds the shift between two views by correlating their patches. The peak also recognises a place.
#pragma once

#include <cmath>
#include <cstdlib>
#include <functional>

#include "changedet/vision/cells/alignment.hpp"
#include "changedet/vision/learned/description.hpp"

namespace changedet::learned {

/// What one view shows at a patch, the other shows this many patches farther on.
struct PatchShift {
  int x = 0, y = 0;

  PatchShift operator-() const { return {-x, -y}; }
};

struct Alignment {
  PatchShift photo_from_place;
  float correlation = 0;  ///< 1 for the same picture.
};

/// What `align` correlates. Season and height in the image change little along a row, so taking
/// off a blur along it leaves what tells this place from the next.
template <class Kernels>
Channels high_pass(const Description& description) {
  constexpr float kBlur = 0.135F;  // A share of the width.
  const cells::Taps along = cells::gaussian(kBlur * static_cast<float>(description.thing.width));
  Channels filtered = for_each_channel(description.vectors, [&](const FloatImage& channel) {
    return combine(std::minus<>(), channel, cells::smooth<Kernels>(channel, along, {1}));
  });
  const float length = cells::length(filtered);
  for (FloatImage& channel : filtered) update([=](float& value) { value /= length; }, channel);
  return filtered;
}

/// Both are from `high_pass`, on one grid.
template <class Kernels>
Alignment align(const Channels& photo, const Channels& place) {
  constexpr double kReachX = 0.4, kReachY = 0.25;  // Shares of the image.
  const double columns = photo[0].width, rows = photo[0].height;
  const auto reach_x = static_cast<int>(kReachX * columns),
             reach_y = static_cast<int>(kReachY * rows);
  const FloatImage sums = cells::cross_correlate<Kernels>(place, photo, reach_x, reach_y);
  Alignment best;
  for (int y = -reach_y; y <= reach_y; ++y) {
    for (int x = -reach_x; x <= reach_x; ++x) {
      // Chance correlations grow with the root of the overlap.
      const double overlap = (1 - std::abs(x) / columns) * (1 - std::abs(y) / rows);
      const auto value = static_cast<float>(sums.at(x + reach_x, y + reach_y) / std::sqrt(overlap));
      if (value > best.correlation) best = {{x, y}, value};
    }
  }
  return best;
}

/// For each patch, 1 if the other view, which lies `shift` farther on, shows it too.
inline FloatImage shared_patches(const PatchGrid& grid, const PatchShift& shift) {
  FloatImage shared(grid.columns, grid.rows);
  for (int y = std::max(-shift.y, 0); y < grid.rows - std::max(shift.y, 0); ++y) {
    for (int x = std::max(-shift.x, 0); x < grid.columns - std::max(shift.x, 0); ++x)
      shared.at(x, y) = 1;
  }
  return shared;
}

}  // namespace changedet::learned
