// Aligns two views by their patches, and says how alike they are, which also recognises a place.
// RANSAC on the general vectors finds any motion. Between leaves and snow too few of those match,
// and correlating the fitted vectors still finds a shift.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <utility>

#include "changedet/vision/cells/alignment.hpp"
#include "changedet/vision/learned/description.hpp"

namespace changedet::learned {

using cells::ImageAlignment;

/// Season and height in the image change little along a row, so taking off a blur along it leaves
/// what tells this place from the next. The whole result has unit length.
template <class Kernels>
Channels high_pass(const Channels& vectors) {
  constexpr float kBlur = 0.135F;  // A share of the width.
  if (vectors.empty()) return {};
  const cells::Taps along = cells::gaussian(kBlur * static_cast<float>(vectors[0].width));
  Channels filtered = for_each_channel(vectors, [&](const FloatImage& channel) {
    return combine(std::minus<>(), channel, cells::smooth<Kernels>(channel, along, {1}));
  });
  const float length = cells::length(filtered);
  for (FloatImage& channel : filtered) update([=](float& value) { value /= length; }, channel);
  return filtered;
}

/// What a description is aligned by.
struct Layout {
  Channels fitted;   ///< From `high_pass`.
  Channels general;  ///< The same, as unit vectors. It may be empty.
};

template <class Kernels>
Layout layout_of(const Description& description) {
  return {high_pass<Kernels>(description.vectors),
          unit_vectors(high_pass<Kernels>(description.general))};
}

/// A correlation of 0.1 recognises a place: about one training photo in fifty has a match that
/// good among all those of the other sites.
inline float likeness_of_correlation(float correlation, float patches) {
  constexpr float kUnrelated = 0.45F, kUnrelatedCorrelation = 0.047F, kSteepness = 1.6F;
  constexpr float kEnoughPatches = 500;  // Fewer correlate more by chance.
  const float chance = kUnrelatedCorrelation * std::sqrt(std::max(kEnoughPatches / patches, 1.0F));
  return kUnrelated * std::pow(correlation / chance, kSteepness);
}

/// By whole patches. Both are from `high_pass`, on one grid.
template <class Kernels>
ImageAlignment align_by_shift(const Channels& photo, const Channels& place) {
  constexpr float kReachX = 0.4F, kReachY = 0.25F;  // Shares of the image.
  const auto columns = static_cast<float>(photo[0].width),
             rows = static_cast<float>(photo[0].height);
  const auto reach_x = static_cast<int>(kReachX * columns),
             reach_y = static_cast<int>(kReachY * rows);
  const FloatImage sums = cells::cross_correlate<Kernels>(place, photo, reach_x, reach_y);
  ImageAlignment best;
  for (int y = -reach_y; y <= reach_y; ++y) {
    for (int x = -reach_x; x <= reach_x; ++x) {
      const ViewShift shift{1, 1, static_cast<float>(x) / columns, static_cast<float>(y) / rows};
      // Chance correlations grow with the root of the overlap.
      const float overlap = (1 - std::abs(shift.shift_x)) * (1 - std::abs(shift.shift_y));
      const float value = sums.at(x + reach_x, y + reach_y) / std::sqrt(overlap);
      if (value > best.correlation) best = {shift, value};
    }
  }
  best.likeness = likeness_of_correlation(best.correlation, columns * rows);
  return best;
}

/// Both are on one grid. Where either lacks general vectors, the fitted ones stand in.
template <class Kernels>
ImageAlignment align(const Layout& photo, const Layout& place) {
  constexpr float kTolerance = 2.5F;  // In patches.
  ImageAlignment best = align_by_shift<Kernels>(photo.fitted, place.fitted);
  const MotionFit fit =
      photo.general.empty() || place.general.empty()
          ? fit_motion<Kernels>(unit_vectors(photo.fitted), unit_vectors(place.fitted), kTolerance)
          : fit_motion<Kernels>(photo.general, place.general, kTolerance);
  if (fit.is_beyond_chance()) best.photo_from_place = fit.photo_from_place;
  best.likeness = std::max(best.likeness, fit.likeness);
  best.support = fit.support;
  return best;
}

}  // namespace changedet::learned
