// Seeks each cell of one view near its position in the other, which absorbs parallax.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <vector>

#include "changedet/vision/cells/filters.hpp"

namespace changedet::cells {

/// Distances between descriptors, for each cell.
struct Matches {
  FloatImage photo_nearest;  ///< From a tall window of the photo to its best match in the place.
  FloatImage place_nearest;  ///< The same from the place to the photo.
  FloatImage typical;        ///< Over all the offsets tried: what a wrong match costs here.
  FloatImage smooth;         ///< In a small window, at the offset that the surroundings agree on.
  FloatImage offset_x,
      offset_y;  ///< That offset in cells, from the photo to the place, by 2x2 blocks.
};

namespace detail {

inline constexpr int kSearchX = 6, kSearchY = 3;

/// With its edges repeated as far as the search reaches.
inline FloatImage with_search_margin(const FloatImage& plane) {
  FloatImage result(plane.width + 2 * kSearchX, plane.height + 2 * kSearchY);
  for (int y = 0; y < result.height; ++y) {
    for (int x = 0; x < result.width; ++x)
      result.at(x, y) = plane.clamped(x - kSearchX, y - kSearchY);
  }
  return result;
}

/// The mean squared distance in each 2x2 block of cells. `place` has the search's margin.
inline FloatImage block_distances(const Channels& photo, const Channels& place, int dx, int dy) {
  const int width = photo[0].width;
  FloatImage result(width / 2, photo[0].height / 2);
  std::vector<float> sums(width);
  for (int y = 0; y < result.height; ++y) {
    std::fill(sums.begin(), sums.end(), 0.0F);
    for (std::size_t c = 0; c < photo.size(); ++c) {
      const float *a = photo[c].row(2 * y), *below_a = a + width;
      const float *b = place[c].row(2 * y + kSearchY + dy) + kSearchX + dx,
                  *below_b = b + place[c].width;
      for (int x = 0; x < width; ++x)
        sums[x] += square(a[x] - b[x]) + square(below_a[x] - below_b[x]);
    }
    float* out = result.row(y);
    for (int x = 0; x < result.width; ++x) out[x] = (sums[2 * x] + sums[2 * x + 1]) / 4;
  }
  return result;
}

}  // namespace detail

/// The two descriptions are aligned already.
template <class Kernels>
Matches match(const Channels& photo, const Channels& place) {
  constexpr float kOffsetCost = 0.002F;  // For each cell of offset: flat regions stay put.
  constexpr float kOffsets = (2 * detail::kSearchX + 1) * (2 * detail::kSearchY + 1);
  const Channels sought = for_each_channel(place, detail::with_search_margin);
  const FloatImage zero(photo[0].width / 2, photo[0].height / 2);
  const FloatImage far(zero.width, zero.height, std::numeric_limits<float>::max());
  const Taps small = gaussian(0.7F), tall = gaussian(1.6F), around = gaussian(2);

  Matches result{far, far, zero, zero, zero, zero};
  FloatImage least_around = far;
  for (int dy = -detail::kSearchY; dy <= detail::kSearchY; ++dy) {
    for (int dx = -detail::kSearchX; dx <= detail::kSearchX; ++dx) {
      const FloatImage near =
          smooth<Kernels>(detail::block_distances(photo, sought, dx, dy), small, small);
      const FloatImage window = smooth<Kernels>(near, small, tall);
      Kernels::lower(window.row(0), result.photo_nearest.values, 0);
      Kernels::lower(shifted(window, -dx / 2, -dy / 2).row(0), result.place_nearest.values, 0);
      update([](float& sum, float value) { sum += value * (1 / kOffsets); }, result.typical,
             window);

      const FloatImage surroundings =
          resample(smooth<Kernels>(pool<2>(near), around, around), zero);
      const float penalty = kOffsetCost * static_cast<float>(std::abs(dx) + std::abs(dy));
      for (std::size_t i = 0; i < zero.size(); ++i) {
        if (surroundings.values[i] + penalty >= least_around.values[i]) continue;
        least_around.values[i] = surroundings.values[i] + penalty;
        result.smooth.values[i] = near.values[i];
        result.offset_x.values[i] = static_cast<float>(dx);
        result.offset_y.values[i] = static_cast<float>(dy);
      }
    }
  }
  for (FloatImage* plane :
       {&result.photo_nearest, &result.place_nearest, &result.typical, &result.smooth}) {
    *plane = resample(square_root(*plane), photo[0]);
  }
  return result;
}

/// A plane of the place, moved cell by cell to where the photo shows the same thing.
inline FloatImage follow(const FloatImage& place, const Matches& matches) {
  FloatImage result(place.width, place.height);
  for (int y = 0; y < place.height; ++y) {
    for (int x = 0; x < place.width; ++x) {
      result.at(x, y) = place.clamped(x + static_cast<int>(matches.offset_x.at(x / 2, y / 2)),
                                      y + static_cast<int>(matches.offset_y.at(x / 2, y / 2)));
    }
  }
  return result;
}

}  // namespace changedet::cells
