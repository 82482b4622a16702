// Aligns two views of a place by their coarse layouts. Correlation finds a shift and a zoom, even
// across seasons. RANSAC finds any other motion, where enough patches can be matched one by one.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "changedet/vision/align/ransac.hpp"
#include "changedet/vision/cells/filters.hpp"

namespace changedet::cells {

struct ImageAlignment {
  Homography photo_from_place;
  float correlation = 0;  ///< 1 for the same picture.
  /// The correlation times how far it stands out from those at other shifts, or else that of the
  /// `MotionFit`: about 0.45 for two unrelated views, and 10 for the same one.
  float likeness = 0;
  float support = 1;  ///< As in `MotionFit`; 1 where correlation left no doubt.
};

/// What `align` correlates: half the resolution of the cells, without the slow variation.
template <class Kernels>
Channels make_outline(const Channels& layout) {
  return for_each_channel(layout, [](const FloatImage& plane) {
    const FloatImage coarse = pool<2>(plane);
    return combine(std::minus<>(), coarse, blur<Kernels>(coarse, 4));
  });
}

inline float length(const Channels& channels) {
  float sum = 1e-6F;
  for (const FloatImage& plane : channels) {
    sum = std::inner_product(plane.values.begin(), plane.values.end(), plane.values.begin(), sum);
  }
  return std::sqrt(sum);
}

/// The sum of a(x, y) * b(x + dx, y + dy) for each shift within reach, with zeros around b.
template <class Kernels>
FloatImage cross_correlate(const Channels& a, const Channels& b, int reach_x, int reach_y) {
  const int width = a[0].width, height = a[0].height;
  // Rows of whole vector registers take less time than shorter ones with a tail.
  FloatImage sums((2 * reach_x + 64) / 64 * 64, 2 * reach_y + 1);
  std::vector<float> padded(width + sums.width);
  for (std::size_t c = 0; c < a.size(); ++c) {
    for (int y = 0; y < height; ++y) {
      std::copy_n(b[c].row(y), width, padded.begin() + reach_x);
      for (int dy = std::max(-reach_y, y - height + 1); dy <= std::min(reach_y, y); ++dy) {
        Kernels::correlate(padded.data(), 1, {a[c].row(y - dy), static_cast<std::size_t>(width)},
                           {sums.row(dy + reach_y), static_cast<std::size_t>(sums.width)});
      }
    }
  }
  FloatImage result(2 * reach_x + 1, sums.height);
  for (int y = 0; y < result.height; ++y) std::copy_n(sums.row(y), result.width, result.row(y));
  return result;
}

namespace detail {

// Resampling smooths, which alone raises the correlation.
inline constexpr float kWarpPenalty = 1.03F;

inline ViewShift zoom_about_centre(float zoom) {
  return {zoom, zoom, (1 - zoom) / 2, (1 - zoom) / 2};
}

/// 1 where the result of `resample` comes from inside its plane, falling to 0 outside.
inline FloatImage coverage(int width, int height, const ViewShift& plane_from_result) {
  const Boxf seen = plane_from_result.inverse() * Boxf{{0, 0, 0}, {1, 1, 0}};
  const auto share = [](int index, int size, float low, float high) {
    const auto start = static_cast<float>(index), count = static_cast<float>(size);
    return std::max(std::min(start + 1, high * count) - std::max(start, low * count), 0.0F);
  };
  FloatImage result(width, height);
  for (int y = 0; y < height; ++y) {
    const float row = share(y, height, seen.min.y, seen.max.y);
    for (int x = 0; x < width; ++x) result.at(x, y) = row * share(x, width, seen.min.x, seen.max.x);
  }
  return result;
}

/// Where a parabola through three values peaks, relative to the middle one.
inline float peak_offset(float before, float peak, float after) {
  const float curvature = before - 2 * peak + after;
  return curvature < 0 ? (before - after) / (2 * curvature) : 0;
}

template <class Kernels>
ImageAlignment align_at_zoom(const Channels& photo, const Channels& place, float zoom) {
  constexpr float kReachX = 0.32F, kReachY = 0.27F;  // Shares of the image.
  constexpr float kStill = 0.15F;                    // A smaller shift, in samples, is noise.
  const auto width = static_cast<float>(photo[0].width);
  const auto height = static_cast<float>(photo[0].height);
  const int reach_x = static_cast<int>(kReachX * width),
            reach_y = static_cast<int>(kReachY * height);

  ViewShift shift = zoom_about_centre(zoom);
  const FloatImage covered = coverage(photo[0].width, photo[0].height, shift.inverse());
  const Channels zoomed = for_each_channel(place, [&](const FloatImage& plane) {
    return combine(std::multiplies<>(), resample(plane, covered, shift.inverse()), covered);
  });
  const FloatImage sums = cross_correlate<Kernels>(zoomed, photo, reach_x, reach_y);
  const auto peak = std::max_element(sums.values.begin(), sums.values.end());
  const int index = static_cast<int>(peak - sums.values.begin());
  const int x = index % sums.width, y = index / sums.width;
  const float dx = static_cast<float>(x - reach_x) +
                   peak_offset(sums.clamped(x - 1, y), *peak, sums.clamped(x + 1, y));
  const float dy = static_cast<float>(y - reach_y) +
                   peak_offset(sums.clamped(x, y - 1), *peak, sums.clamped(x, y + 1));
  if (std::max(std::abs(dx), std::abs(dy)) >= kStill) {
    shift.shift_x += dx / width;
    shift.shift_y += dy / height;
  }
  const float correlation = std::max(*peak, 0.0F) / (length(photo) * length(zoomed));
  const float usual = length({sums}) / std::sqrt(static_cast<float>(sums.size()));
  return {shift, correlation, correlation * *peak / usual};
}

/// The two may differ by a third of the image, and by 30 % in size.
template <class Kernels>
ImageAlignment align_by_correlation(const Channels& photo, const Channels& place) {
  const ImageAlignment plain = align_at_zoom<Kernels>(photo, place, 1);
  ImageAlignment best = plain;
  for (const float zoom : {0.92F, 1.09F, 0.84F, 1.19F, 0.77F, 1.3F}) {
    const ImageAlignment zoomed = align_at_zoom<Kernels>(photo, place, zoom);
    if (zoomed.correlation > std::max(best.correlation, plain.correlation * kWarpPenalty)) {
      best = zoomed;
    }
  }
  return best;
}

/// For each sample, a unit vector of the outline on a lattice around it.
inline Channels neighbourhoods(const Channels& outline) {
  constexpr int kReach = 3, kStep = 2;
  Channels vectors;
  for (const FloatImage& plane : outline) {
    for (int dy = -kReach; dy <= kReach; dy += kStep) {
      for (int dx = -kReach; dx <= kReach; dx += kStep) vectors.push_back(shifted(plane, dx, dy));
    }
  }
  return unit_vectors(std::move(vectors));
}

inline float correlation_under(const Homography& photo_from_place, const Channels& photo,
                               const Channels& place) {
  const Homography back = photo_from_place.inverse();
  const FloatImage shared = common_view(photo[0], back);
  const Channels laid = for_each_channel(place, [&](const FloatImage& plane) {
    return combine(std::multiplies<>(), warp(plane, shared, back), shared);
  });
  const std::vector<float> a = stack(photo).values, b = stack(laid).values;
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F) / (length(photo) * length(laid));
}

}  // namespace detail

/// Both are outlines.
template <class Kernels>
ImageAlignment align(const Channels& photo, const Channels& place) {
  constexpr float kTolerance = 2, kSameView = 0.8F;  // In samples, and a correlation.
  ImageAlignment best = detail::align_by_correlation<Kernels>(photo, place);
  if (best.correlation >= kSameView) return best;
  const Channels resized =
      for_each_channel(place, [&](const FloatImage& plane) { return resample(plane, photo[0]); });
  const MotionFit fit = fit_motion<Kernels>(detail::neighbourhoods(photo),
                                            detail::neighbourhoods(resized), kTolerance);
  best.support = fit.support;
  if (!fit.is_beyond_chance()) return best;
  best.likeness = std::max(best.likeness, fit.likeness);
  const float correlation = detail::correlation_under(fit.photo_from_place, photo, resized);
  if (correlation > detail::kWarpPenalty * best.correlation) {
    best.photo_from_place = fit.photo_from_place;
    best.correlation = correlation;
  }
  return best;
}

}  // namespace changedet::cells
