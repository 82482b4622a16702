// Compares two views pixel by pixel, once a robust fit has taken out exposure and white balance.
// It outlines a change finely, but only where the camera and the light have hardly moved.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "changedet/vision/cells/filters.hpp"
#include "changedet/vision/cells/thumbnail.hpp"

namespace changedet::cells {

/// An affine map from the place's log colour to the photo's.
struct ColourFit {
  Eigen::Matrix<float, 3, 4> photo_from_place = Eigen::Matrix<float, 3, 4>::Identity();
  Eigen::Array3f noise = Eigen::Array3f::Ones();  ///< What is left in each channel, robustly.
};

namespace detail {

/// The colours of the place and of the photo at every second cell that both show.
class ColourPairs {
 public:
  ColourPairs(const Channels& photo, const Channels& place, const FloatImage& valid) {
    for (int row = 0; row < valid.height; ++row) {
      for (int column = row % 2; column < valid.width; column += 2) {
        if (valid.at(column, row) == 0) continue;
        const int x = column * kCellSide + kCellSide / 2, y = row * kCellSide + kCellSide / 2;
        from_.emplace_back(place[0].at(x, y), place[1].at(x, y), place[2].at(x, y), 1);
        to_.emplace_back(photo[0].at(x, y), photo[1].at(x, y), photo[2].at(x, y));
      }
    }
  }

  /// By the median differences alone.
  ColourFit offset_fit() const {
    ColourFit fit;
    for (int c = 0; c < 3; ++c) {
      fit.photo_from_place(c, 3) = median_error(fit, c, [](float error) { return error; });
    }
    return with_noise(fit);
  }

  /// By least squares, in which a pair counts less the worse `fit` explains it.
  ColourFit refit(const ColourFit& fit) const {
    // The ridge keeps a grey picture, whose colour channels are zero, solvable.
    Eigen::Matrix4d normal = Eigen::Matrix4d::Identity() * 1e-2;
    Eigen::Matrix<double, 4, 3> target = Eigen::Matrix<double, 4, 3>::Zero();
    for (std::size_t i = 0; i < from_.size(); ++i) {
      const Eigen::Array3f error = (to_[i] - fit.photo_from_place * from_[i]).array() / fit.noise;
      const Eigen::Vector4d weighted = from_[i].cast<double>() / (1 + error.square().sum() / 4);
      normal += weighted * from_[i].cast<double>().transpose();
      target += weighted * to_[i].cast<double>().transpose();
    }
    return with_noise({normal.llt().solve(target).transpose().cast<float>()});
  }

 private:
  template <class Measure>
  float median_error(const ColourFit& fit, int channel, const Measure& measure) const {
    std::vector<float> errors(from_.size());
    for (std::size_t i = 0; i < from_.size(); ++i) {
      errors[i] = measure(to_[i][channel] - fit.photo_from_place.row(channel).dot(from_[i]));
    }
    return quantile(errors, 0.5F);
  }

  ColourFit with_noise(ColourFit fit) const {
    const Eigen::Array3f least_noise(0.02F, 0.01F, 0.01F);
    for (int c = 0; c < 3; ++c) {
      fit.noise[c] = 1.48F * median_error(fit, c, [](float error) { return std::abs(error); }) +
                     least_noise[c];
    }
    return fit;
  }

  std::vector<Eigen::Vector4f> from_;
  std::vector<Eigen::Vector3f> to_;
};

}  // namespace detail

/// The colours are aligned, and `valid` has a value for each cell: nonzero for at least one.
inline ColourFit fit_colour(const Channels& photo, const Channels& place, const FloatImage& valid) {
  const detail::ColourPairs pairs(photo, place, valid);
  // In a drab scene, one vivid object would bend the fit until its new colour was explained away.
  // So the first round already discounts gross changes of hue, though none of brightness.
  ColourFit fit = pairs.offset_fit();
  fit.noise *= Eigen::Array3f(1e6F, 4, 4);
  for (int round = 0; round < 4; ++round) fit = pairs.refit(fit);
  return fit;
}

/// The photo less the fitted place, in one channel.
inline FloatImage residual(const Channels& photo, const Channels& place, const ColourFit& fit,
                           int channel) {
  const Eigen::Vector4f map = fit.photo_from_place.row(channel);
  const auto difference = [map](float seen, float a, float b, float c) {
    return seen - (map[0] * a + map[1] * b + map[2] * c + map[3]);
  };
  return combine(difference, photo[channel], place[0], place[1], place[2]);
}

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

/// 1 up to `low` and 0 from `high`.
inline float fade(float value, float low, float high) {
  return std::clamp(std::log(high / std::max(value, low)) / std::log(high / low), 0.0F, 1.0F);
}

/// Repeats the edge of the view that both share, so that no blur carries in what lies beyond it.
inline FloatImage within_view(FloatImage pixels, const FloatImage& valid) {
  Box3<int> seen;
  for (int row = 0; row < valid.height; ++row) {
    for (int column = 0; column < valid.width; ++column) {
      if (valid.at(column, row) != 0) seen.extend({column, row, 0});
    }
  }
  const auto inside = [](int pixel, int first_cell, int last_cell) {
    return std::clamp(pixel, first_cell * kCellSide, (last_cell + 1) * kCellSide - 1);
  };
  for (int y = 0; y < pixels.height; ++y) {
    const float* source = pixels.row(inside(y, seen.min.y, seen.max.y));
    for (int x = 0; x < pixels.width; ++x) {
      pixels.row(y)[x] = source[inside(x, seen.min.x, seen.max.x)];
    }
  }
  return pixels;
}

/// Grows with the logarithm of the residuals, so that one glint does not outweigh its surroundings.
inline FloatImage surprise(const FloatImage& squared, const FloatImage& valid) {
  return within_view(combine([](float value) { return std::log(1 + value) / 2; }, squared), valid);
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

/// The colours are aligned. `valid` and `mismatch` have a value for each cell.
template <class Kernels>
PixelCues make_pixel_cues(const Channels& photo_colour, const Channels& place_colour,
                          const FloatImage& valid, const FloatImage& mismatch) {
  const Channels photo = blur<Kernels>(photo_colour, 0.7F),
                 place = blur<Kernels>(place_colour, 0.7F);
  const FloatImage background = detail::background<Kernels>(photo, place, valid);
  const ColourFit fit = fit_colour(photo, place, background);
  const float same_light = detail::fade(fit.noise[0], 0.15F, 0.25F);
  if (same_light == 0) return {};
  const FloatImage brightness = residual(photo, place, fit, 0);
  const FloatImage edges = combine([](float a, float b) { return std::min(a, b); },
                                   steepness(photo[0]), steepness(place[0]));
  const float stillness =
      same_light * detail::fade(slip(brightness, edges, background), 0.25F, 0.4F);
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
