// The score that needs no training: how much worse than usual a patch matches the other view.
#pragma once

#include <algorithm>
#include <array>

#include "changedet/vision/learned/cues.hpp"

namespace changedet::learned {

namespace detail {

/// Each patch's least distance within one patch of its counterpart, within two, and anywhere.
template <class Kernels>
Channels nearest_distances(const Channels& view, const Channels& other,
                           const Homography& other_from_view) {
  CosineDistances<Kernels> others(view, other);
  Channels nearest(3, FloatImage(view[0].width, view[0].height, 1));
  for_each_counterpart(view[0], other_from_view, [&](int x, int y, int column, int row) {
    const FloatImage& distances = others.from(x, y);
    for (const int reach : {1, 2}) {
      float& least = nearest[reach - 1].at(x, y);
      for_each_near(distances, column, row, {reach, reach},
                    [&](int i, int j) { least = std::min(least, distances.at(i, j)); });
    }
    nearest[2].at(x, y) = others.least();
  });
  return nearest;
}

}  // namespace detail

/// Roughly in log odds, and 0 for a usual patch of `view`. Both are unit vectors, on one grid.
///
/// Each distance d counts as (d - m) / (1 - m), where m is its median over the view, so that light
/// and season, which move every patch, cancel. A patch that is rare in its own view adds a little.
template <class Kernels>
FloatImage novelty(const Channels& view, const Channels& other, const Homography& other_from_view) {
  constexpr std::array<float, 3> kWeights{1.8F, 3.6F, 1.8F};
  constexpr float kWeightOfRarity = 3, kLeastRoom = 0.1F;
  const FloatImage shared = common_view(view[0], other_from_view);
  FloatImage sum(shared.width, shared.height);
  const auto add = [&](const FloatImage& distances, const auto& weight_at) {
    const float usual = detail::usual_distance(distances, shared), weight = weight_at(usual);
    update([=](float& total, float value, float seen) { total += seen * weight * (value - usual); },
           sum, distances, shared);
  };
  const Channels nearest = detail::nearest_distances<Kernels>(view, other, other_from_view);
  for (std::size_t i = 0; i < kWeights.size(); ++i) {
    add(nearest[i], [&](float usual) { return kWeights[i] / std::max(1 - usual, kLeastRoom); });
  }
  add(detail::patch_rarity<Kernels>(view), [=](float) { return kWeightOfRarity; });
  return cells::blur<Kernels>(sum, 0.5F);
}

}  // namespace changedet::learned
