// Gives each flagged area of a decision one confidence. `cells` and `learned` share it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/vision/cells/calibration.hpp"
#include "changedet/vision/cells/decision.hpp"
#include "changedet/vision/image/components.hpp"

namespace changedet::cells {

struct Blob {
  std::vector<std::uint32_t> pixels;  ///< Indices into `Decision::margin`.
  BlobCues cues{};
  float sure = kUnseen;  ///< The peak of `Decision::sure`.

  float logit(const Calibration& calibration) const {
    return std::max(calibration.logit(cues), sure);
  }
};

inline std::vector<Blob> find_blobs(const Outcome& outcome) {
  // What parallax has brought into view lies within about an eighth of the image from the border.
  constexpr double kBorderShare = 0.125;
  // Real pairs have no support outside these bounds, so a calibration must not extrapolate.
  constexpr float kLeastSupport = 0.01F, kMostSupport = 0.25F;
  const Decision& decision = outcome.decision;
  const int far = static_cast<int>(std::lround(kBorderShare * std::sqrt(decision.logit.size())));
  const FloatImage border = steps_to_border(
      combine([](float logit) { return logit != kUnseen ? 1.0F : 0.0F; }, decision.logit), far);
  const auto width = static_cast<std::uint32_t>(decision.margin.width);
  std::vector<Blob> blobs;
  for (auto& pixels : mask_components(decision.margin.values, decision.margin.width)) {
    float peak = kUnseen, sure = kUnseen, steps = 0, salience = 0;
    for (const std::uint32_t pixel : pixels) {
      const std::size_t cell = pixel / width / kCellSide * border.width + pixel % width / kCellSide;
      peak = std::max(peak, decision.logit.values[cell]);
      sure = std::max(sure, decision.sure.values[cell]);
      salience += decision.salience.values[cell];
      steps += border.values[cell];
    }
    const auto area = static_cast<float>(pixels.size());
    const BlobCues cues{peak, std::log(area / static_cast<float>(decision.margin.size())),
                        steps / area / static_cast<float>(far),
                        std::log(std::clamp(outcome.support, kLeastSupport, kMostSupport)),
                        std::abs(salience) / area};
    blobs.push_back({std::move(pixels), cues, sure});
  }
  return blobs;
}

/// grey8 in the size of `Decision::margin`: 0, or 255 times the confidence of a reported area.
inline Image confident_pixels(const Outcome& outcome, const Calibration& calibration) {
  const FloatImage& margin = outcome.decision.margin;
  Image image{margin.width, margin.height, PixelFormat::grey8,
              std::vector<std::uint8_t>(margin.size())};
  for (const Blob& blob : find_blobs(outcome)) {
    const float logit = blob.logit(calibration);
    if (logit < calibration.threshold) continue;
    const auto value = static_cast<std::uint8_t>(1 + 254 * logistic(logit));
    for (const std::uint32_t pixel : blob.pixels) image.bytes[pixel] = value;
  }
  return image;
}

}  // namespace changedet::cells
