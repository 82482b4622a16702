// A decision in the forms that users take: ranked features, flagged pixels, and who holds a thing.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/vision/cells/decision.hpp"
#include "changedet/vision/ranking.hpp"

namespace changedet::cells {

namespace detail {

/// Among equals, the first in reading order is the peak.
inline bool is_peak(const FloatImage& plane, int x, int y) {
  constexpr int kPeakX = 4, kPeakY = 5;
  const float value = plane.at(x, y);
  if (plane.clamped(x + 1, y) > value || plane.clamped(x, y + 1) > value) return false;
  for (int j = std::max(y - kPeakY, 0); j <= std::min(y + kPeakY, plane.height - 1); ++j) {
    for (int i = std::max(x - kPeakX, 0); i <= std::min(x + kPeakX, plane.width - 1); ++i) {
      const bool earlier = j < y || (j == y && i < x);
      if (earlier ? plane.at(i, j) >= value : plane.at(i, j) > value) return false;
    }
  }
  return true;
}

/// Calls `visit(pixel's index, cell's index)` for each flagged pixel.
template <class Visit>
void for_each_flagged(const Decision& decision, const Visit& visit) {
  const FloatImage& margin = decision.margin;
  for (int y = 0; y < margin.height; ++y) {
    for (int x = 0; x < margin.width; ++x) {
      if (margin.at(x, y) <= 0) continue;
      visit(y * margin.width + x, y / kCellSide * decision.logit.width + x / kCellSide);
    }
  }
}

}  // namespace detail

/// Every second cell that was seen, behind the peaks of probability, which suppress the rest of
/// their objects. Positions are in a photo of this size.
inline std::vector<RankedFeature> ranked_features(const Decision& decision, int width, int height) {
  const FloatImage& logit = decision.logit;
  const float step_x = static_cast<float>(width) / logit.width;
  const float step_y = static_cast<float>(height) / logit.height;
  std::vector<RankedFeature> features;
  for (int y = 0; y < logit.height; ++y) {
    for (int x = 0; x < logit.width; ++x) {
      if (logit.at(x, y) == kUnseen) continue;
      const bool peak = detail::is_peak(logit, x, y);
      if (!peak && (x % 2 != 0 || y % 2 != 0)) continue;
      const float probability = logistic(logit.at(x, y));
      features.push_back({(x + 0.5F) * step_x, (y + 0.5F) * step_y, probability,
                          ranking_score(peak ? 1 : 2, probability)});
    }
  }
  sort_by_score(features);
  features.resize(std::min(features.size(), kMostFeatures));
  return features;
}

/// For each pixel: above 0 if the photo seems to hold a thing, below if the place does, else 0.
inline FloatImage lead_of_photo(const Decision& decision) {
  if (!decision.outline_lead.values.empty()) return decision.outline_lead;
  FloatImage lead(decision.margin.width, decision.margin.height);
  detail::for_each_flagged(
      decision, [&](int pixel, int cell) { lead.values[pixel] = decision.salience.values[cell]; });
  return lead;
}

}  // namespace changedet::cells
