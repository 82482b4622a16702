// Predicts a photo's log colour from that of an aligned picture of its place, robustly. A colour
// map takes out exposure, white balance, haze and night mode, and a smooth field the fall-off of a
// lamp.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/vision/cells/thumbnail.hpp"

namespace changedet::cells {

/// The place's three channels, 1, the square of its brightness, and the terms of the field.
inline constexpr int kFieldTerms = 7, kRegressors = 5 + kFieldTerms;

struct ColourFit {
  Eigen::Matrix<float, 3, kRegressors> photo_from_place =
      Eigen::Matrix<float, 3, kRegressors>::Identity();
  Eigen::Array3f noise = Eigen::Array3f::Ones();  ///< What is left in each channel, robustly.
};

namespace detail {

/// Bends the tone curve, as haze does by lifting the shadows more than the lights.
inline float bend(float brightness) {
  constexpr float kMiddleGrey = 4.5F;
  return square(brightness - kMiddleGrey);
}

/// A quadratic, and two more powers of the radius: too stiff to explain a thing away.
inline Eigen::Matrix<float, kFieldTerms, 1> field_terms(int column, int row, int width,
                                                        int height) {
  const float reach = std::sqrt(static_cast<float>(width * width + height * height));
  const float x = static_cast<float>(2 * column + 1 - width) / reach;
  const float y = static_cast<float>(2 * row + 1 - height) / reach, r2 = x * x + y * y;
  return (Eigen::Matrix<float, kFieldTerms, 1>() << x, y, x * x, x * y, y * y, r2 * r2,
          r2 * r2 * r2)
      .finished();
}

/// The colours of the place and of the photo at every second cell that both show.
class ColourPairs {
 public:
  ColourPairs(const Channels& photo, const Channels& place, const FloatImage& valid) {
    for (int row = 0; row < valid.height; ++row) {
      for (int column = row % 2; column < valid.width; column += 2) {
        if (valid.at(column, row) == 0) continue;
        const int x = column * kCellSide + kCellSide / 2, y = row * kCellSide + kCellSide / 2;
        from_.emplace_back() << place[0].at(x, y), place[1].at(x, y), place[2].at(x, y), 1,
            bend(place[0].at(x, y)), field_terms(column, row, valid.width, valid.height);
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
    using Normal = Eigen::Matrix<double, kRegressors, kRegressors>;
    Normal normal = Normal::Identity() * 1e-2;
    Eigen::Matrix<double, kRegressors, 3> target = Eigen::Matrix<double, kRegressors, 3>::Zero();
    for (std::size_t i = 0; i < from_.size(); ++i) {
      const Eigen::Array3f error =
          (to_[i] - fit.photo_from_place.lazyProduct(from_[i])).array() / fit.noise;
      const Eigen::Matrix<double, kRegressors, 1> weighted =
          from_[i].cast<double>() / (1 + error.square().sum() / 4);
      normal += weighted.lazyProduct(from_[i].cast<double>().transpose());
      target += weighted.lazyProduct(to_[i].cast<double>().transpose());
    }
    return with_noise({normal.llt().solve(target).transpose().cast<float>()});
  }

 private:
  template <class Measure>
  float median_error(const ColourFit& fit, int channel, const Measure& measure) const {
    if (from_.empty()) return 0;
    std::vector<float> errors(from_.size());
    for (std::size_t i = 0; i < from_.size(); ++i) {
      errors[i] = measure(to_[i][channel] - fit.photo_from_place.row(channel).dot(from_[i]));
    }
    return quantile(errors, 0.5F);
  }

  ColourFit with_noise(ColourFit fit) const {
    // Haze shrinks a thing's contrast and the errors of the place's picture alike.
    const float gain = std::clamp(fit.photo_from_place(0, 0), 0.3F, 1.0F);
    const Eigen::Array3f least_noise = gain * Eigen::Array3f(0.02F, 0.01F, 0.01F);
    for (int c = 0; c < 3; ++c) {
      fit.noise[c] = 1.48F * median_error(fit, c, [](float error) { return std::abs(error); }) +
                     least_noise[c];
    }
    return fit;
  }

  std::vector<Eigen::Matrix<float, kRegressors, 1>> from_;
  std::vector<Eigen::Vector3f> to_;
};

}  // namespace detail

/// The colours are aligned, and `valid` has a value for each cell.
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
  const Eigen::Matrix<float, kRegressors, 1> map = fit.photo_from_place.row(channel);
  FloatImage field(photo[0].width / kCellSide, photo[0].height / kCellSide);
  for (int y = 0; y < field.height; ++y) {
    for (int x = 0; x < field.width; ++x) {
      field.at(x, y) = map[3] + map.tail<kFieldTerms>().dot(
                                    detail::field_terms(x, y, field.width, field.height));
    }
  }
  const auto difference = [&map](float seen, float a, float b, float c, float offset) {
    return seen - (map[0] * a + map[1] * b + map[2] * c + map[4] * detail::bend(a) + offset);
  };
  return combine(difference, photo[channel], place[0], place[1], place[2],
                 resample(field, photo[0]));
}

}  // namespace changedet::cells
