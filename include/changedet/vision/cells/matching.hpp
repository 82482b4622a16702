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
  Plane photo_nearest;       ///< From a tall window of the photo to its best match in the place.
  Plane place_nearest;       ///< The same from the place to the photo.
  Plane typical;             ///< Over all the offsets tried: what a wrong match costs here.
  Plane smooth;              ///< In a small window, at the offset that the surroundings agree on.
  Plane offset_x, offset_y;  ///< That offset, in cells from the photo to the place.
};

namespace detail {

inline constexpr int kSearchX = 6, kSearchY = 3;

inline Plane squared_distance(const Channels& a, const Channels& b, int dx, int dy) {
  Plane sum(a[0].width, a[0].height);
  for (std::size_t c = 0; c < a.size(); ++c) {
    update([](float& s, float p, float q) { s += square(p - q); }, sum, a[c],
           shifted(b[c], dx, dy));
  }
  return sum;
}

}  // namespace detail

/// The two descriptions are aligned already.
template <class Kernels>
Matches match(const Channels& photo, const Channels& place) {
  constexpr float kOffsetCost = 0.002F;  // For each cell of offset: flat regions stay put.
  constexpr float kOffsets = (2 * detail::kSearchX + 1) * (2 * detail::kSearchY + 1);
  const Plane zero(photo[0].width, photo[0].height);
  const Plane far(zero.width, zero.height, std::numeric_limits<float>::max());
  const Taps small = gaussian(1.5F), wide = gaussian(1.3F), tall = gaussian(3.2F);
  const Taps around = gaussian(2);
  const auto lower = [](float& least, float value) { least = std::min(least, value); };

  Matches result{far, far, zero, zero, zero, zero};
  Plane least_around = far;
  for (int dy = -detail::kSearchY; dy <= detail::kSearchY; ++dy) {
    for (int dx = -detail::kSearchX; dx <= detail::kSearchX; ++dx) {
      const Plane near =
          smooth<Kernels>(detail::squared_distance(photo, place, dx, dy), small, small);
      const Plane window = smooth<Kernels>(near, wide, tall);
      update(lower, result.photo_nearest, window);
      update(lower, result.place_nearest, shifted(window, -dx, -dy));
      update([](float& mean, float value) { mean += value / kOffsets; }, result.typical, window);

      const Plane surroundings = resample(smooth<Kernels>(pool<4>(near), around, around), zero);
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
  for (Plane* plane :
       {&result.photo_nearest, &result.place_nearest, &result.typical, &result.smooth}) {
    *plane = square_root(*plane);
  }
  return result;
}

/// A plane of the place, moved cell by cell to where the photo shows the same thing.
inline Plane follow(const Plane& place, const Matches& matches) {
  Plane result(place.width, place.height);
  for (int y = 0; y < place.height; ++y) {
    for (int x = 0; x < place.width; ++x) {
      result.at(x, y) = place.clamped(x + static_cast<int>(matches.offset_x.at(x, y)),
                                      y + static_cast<int>(matches.offset_y.at(x, y)));
    }
  }
  return result;
}

}  // namespace changedet::cells
