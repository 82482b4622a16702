// Compares two views pixel by pixel, once a robust fit has taken out the change of light.
// It outlines a change finely, but only where the camera and the light have hardly moved.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "changedet/vision/cells/colour_fit.hpp"
#include "changedet/vision/cells/filters.hpp"
#include "changedet/vision/cells/thumbnail.hpp"

namespace changedet::cells {

inline FloatImage steepness(const FloatImage& plane) {
  const auto length = [](float left, float right, float above, float below) {
    return std::sqrt(square(right - left) + square(below - above)) / 2;
  };
  return combine(length, shifted(plane, -1, 0), shifted(plane, 1, 0), shifted(plane, 0, -1),
                 shifted(plane, 0, 1));
}

/// About how many pixels apart the two views have the edges that they share best.
inline float slip(const FloatImage& brightness_residual, const FloatImage& shared_edges,
                  const FloatImage& valid) {
  std::vector<float> edges, residuals;
  for (int row = 0; row < valid.height; ++row) {
    for (int column = 0; column < valid.width; ++column) {
      if (valid.at(column, row) == 0) continue;
      edges.push_back(shared_edges.at(column * kCellSide + 1, row * kCellSide + 1));
      residuals.push_back(brightness_residual.at(column * kCellSide + 1, row * kCellSide + 1));
    }
  }
  const float strong = quantile(edges, 0.85F);
  std::vector<float> slips;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (edges[i] >= strong) slips.push_back(std::abs(residuals[i]) / (edges[i] + 1e-3F));
  }
  return quantile(slips, 0.3F);
}

inline constexpr int kPixelCues = 4;

struct PixelCues {
  float stillness = 0;  ///< From 0 to 1: how far a comparison of pixels can be trusted.
  FloatImage matrix;    ///< A row for each cue and a column for each pixel; empty at stillness 0.
  Channels place{};     ///< Its colour, laid over the photo; empty at stillness 0.
};

namespace detail {

inline bool is_grey(const Channels& colour) {
  constexpr float kFaintestHue = 0.01F;
  return deviation(colour[1]) + deviation(colour[2]) < kFaintestHue;
}

/// 1 up to `low` and 0 from `high`.
inline float fade(float value, float low, float high) {
  return std::clamp(std::log(high / std::max(value, low)) / std::log(high / low), 0.0F, 1.0F);
}

/// Grows with the logarithm of the residuals, so that one glint does not outweigh its surroundings.
/// It is 0 outside the view that both share, so that no blur carries in what lies there.
inline FloatImage surprise(const FloatImage& squared, const FloatImage& valid) {
  FloatImage result(squared.width, squared.height);
  for (int y = 0; y < result.height; ++y) {
    for (int x = 0; x < result.width; ++x) {
      if (valid.at(x / kCellSide, y / kCellSide) != 0)
        result.at(x, y) = std::log(1 + squared.at(x, y)) / 2;
    }
  }
  return result;
}

/// For each cell, the correlation of the two brightnesses around it: low where either is flat.
template <class Kernels>
FloatImage shared_texture(const FloatImage& photo, const FloatImage& place) {
  constexpr float kFlat = 1e-4F;  // A variance.
  const auto around = [](const FloatImage& a, const FloatImage& b) {
    return blur<Kernels>(pool<kCellSide>(combine(std::multiplies<>(), a, b)), 1.5F);
  };
  const auto texture = [](const FloatImage& image) {
    return combine(std::minus<>(), image, blur<Kernels>(image, 3));
  };
  const FloatImage a = texture(photo), b = texture(place);
  return combine(
      [](float ab, float aa, float bb) { return ab / std::sqrt((aa + kFlat) * (bb + kFlat)); },
      around(a, b), around(a, a), around(b, b));
}

/// The cells to fit the colours to. A robust fit follows the majority, so it would explain away a
/// thing that hides much of the view. The cells whose texture both pictures share tell which part
/// is the background, however small.
template <class Kernels>
FloatImage background(const Channels& photo, const Channels& place, const FloatImage& valid) {
  constexpr float kSameTexture = 0.8F, kOtherTexture = 0.5F, kOutlier = 3;
  constexpr float kLeastShared = 0.04F, kMuchHidden = 0.15F;  // Shares of the view.
  const FloatImage texture = shared_texture<Kernels>(photo[0], place[0]);
  const FloatImage shared = combine(
      [](float seen, float match) { return match > kSameTexture ? seen : 0; }, valid, texture);
  if (mean(shared) < kLeastShared) return valid;
  const ColourFit fit = fit_colour(photo, place, shared);
  FloatImage error(valid.width, valid.height);
  for (int c = 0; c < 3; ++c) {
    update([noise = fit.noise[c]](float& sum, float value) { sum += square(value / noise); }, error,
           pool<kCellSide>(residual(photo, place, fit, c)));
  }
  const FloatImage rest = combine(
      [](float seen, float match, float squared) {
        return match > kOtherTexture || squared < square(kOutlier) ? seen : 0;
      },
      valid, texture, error);
  return mean(valid) - mean(rest) < kMuchHidden ? valid : rest;
}

}  // namespace detail

/// The colours are aligned. `valid` and `mismatch` have a value for each cell. A view that has
/// `moved` may have parallax, so its edges must fit more closely.
template <class Kernels>
PixelCues make_pixel_cues(const Channels& photo_colour, const Channels& place_colour,
                          const FloatImage& valid, const FloatImage& mismatch, bool moved) {
  Channels photo = blur<Kernels>(photo_colour, 0.7F), place = blur<Kernels>(place_colour, 0.7F);
  // Colour predicts grey, as in night mode, but grey does not predict colour.
  if (detail::is_grey(place) && !detail::is_grey(photo)) std::swap(photo, place);
  const FloatImage background = detail::background<Kernels>(photo, place, valid);
  const ColourFit fit = fit_colour(photo, place, background);
  const float same_light = detail::fade(fit.noise[0], 0.15F, 0.25F);
  if (same_light == 0) return {};
  const FloatImage brightness = residual(photo, place, fit, 0);
  const FloatImage edges = combine([](float a, float b) { return std::min(a, b); },
                                   steepness(photo[0]), steepness(place[0]));
  const float most_slip = moved ? 0.25F : 0.4F;  // In pixels.
  const float stillness =
      same_light * detail::fade(slip(brightness, edges, background), most_slip / 1.6F, most_slip);
  if (stillness == 0) return {};

  // Compression and the last of the shake both err in proportion to an edge's steepness.
  const auto squared = [&](const FloatImage& residuals, int channel, float per_edge) {
    const float noise = fit.noise[channel];
    return combine(
        [=](float error, float edge) { return square(error / (noise + per_edge * edge)); },
        residuals, edges);
  };
  const FloatImage hue = combine(std::plus<>(), squared(residual(photo, place, fit, 1), 1, 0.1F),
                                 squared(residual(photo, place, fit, 2), 2, 0.1F));
  const FloatImage all =
      detail::surprise(combine(std::plus<>(), hue, squared(brightness, 0, 0.3F)), valid);
  return {stillness,
          stack({blur<Kernels>(all, 1), blur<Kernels>(all, 4),
                 blur<Kernels>(detail::surprise(hue, valid), 2), resample(mismatch, all)}),
          place_colour};
}

}  // namespace changedet::cells
