// The cues by which the learned model judges whether one view holds a thing that another lacks.
// None of them knows the patch's row in the image.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "changedet/vision/cells/network.hpp"
#include "changedet/vision/learned/alignment.hpp"

namespace changedet::learned {

/// In patches, to either side.
struct Reach {
  int x = 0, y = 0;
};

/// A patch is sought within each of these reaches of where the alignment puts it, to allow for
/// parallax.
inline constexpr std::array<Reach, 4> kReaches{{{0, 0}, {1, 1}, {2, 1}, {4, 2}}};

/// Distances are 1 less the cosine. Where four cues share a name, they are for the four reaches.
enum Cue : int {
  kDistance = 0,      ///< To the most alike patch of the other view.
  kOtherThing = 4,    ///< The other view's highest thing score.
  kMatchedThing = 8,  ///< The highest product of the cosine and the other's probability of a thing.
  kDistanceAnywhere = 12,  ///< These two have no bound on the reach.
  kMatchedThingAnywhere,
  kThingOfMatches,  ///< The other view's thing scores, weighted by how alike they are.
  kRarity,          ///< The distance to the view's own patches, other than those close by.
  kBorder,          ///< Patches to the side of the shared view, up to four.
  kThing,
  kPatchCues,  ///< The rest are gathered from these, over wider areas.
  kObjectCues = kPatchCues + 7,
};

/// A building or a heap of earth is no thing, so these add what the two views show.
inline constexpr int kStructureCues = 2 * kObjectCues + 2 * kDimensions;

/// Of the 3 x 3 patches around each.
inline FloatImage greatest_around(const FloatImage& image) {
  FloatImage result = image;
  for (int i = 0; i < 9; ++i) {
    update([](float& most, float value) { most = std::max(most, value); }, result,
           shifted(image, i % 3 - 1, i / 3 - 1));
  }
  return result;
}

namespace detail {

using PatchCues = std::array<float, kPatchCues>;

/// Calls `visit(x, y)` for each patch of `image` within `reach` of a patch.
template <class Visit>
void for_each_near(const FloatImage& image, int x, int y, const Reach& reach, const Visit& visit) {
  for (int j = std::max(y - reach.y, 0); j <= std::min(y + reach.y, image.height - 1); ++j) {
    for (int i = std::max(x - reach.x, 0); i <= std::min(x + reach.x, image.width - 1); ++i)
      visit(i, j);
  }
}

/// (x, y) is in the other view. `odds` and `probability` are its thing scores in two forms.
inline void add_nearby_cues(const FloatImage& distances, const FloatImage& odds,
                            const FloatImage& probability, int x, int y, PatchCues& cues) {
  constexpr float kSharpness = 8;
  for (int r = 0; r < static_cast<int>(kReaches.size()); ++r) {
    float &distance = cues[kDistance + r] = 1, &thing = cues[kOtherThing + r] = -kSurestThing;
    float& matched = cues[kMatchedThing + r];
    for_each_near(distances, x, y, kReaches[r], [&](int i, int j) {
      distance = std::min(distance, distances.at(i, j));
      thing = std::max(thing, odds.at(i, j));
      matched = std::max(matched, (1 - distances.at(i, j)) * probability.at(i, j));
    });
  }
  float sum = 0, weights = 1e-12F;
  for_each_near(distances, x, y, kReaches[2], [&](int i, int j) {
    const float weight = std::exp(-kSharpness * distances.at(i, j));
    sum += weight * odds.at(i, j);
    weights += weight;
  });
  cues[kThingOfMatches] = sum / weights;
}

/// Calls `visit(x, y, i, j)` for each patch, and the one where the other view should show it.
template <class Visit>
void for_each_counterpart(const FloatImage& grid, const Homography& other_from_view,
                          const Visit& visit) {
  for_each_mapped(grid, grid, other_from_view, [&](int x, int y, const Vec3f& at) {
    visit(x, y, static_cast<int>(std::lround(at.x)), static_cast<int>(std::lround(at.y)));
  });
}

/// Each patch's distance to the view's own patches, other than those close by.
template <class Kernels>
FloatImage patch_rarity(const Channels& vectors) {
  constexpr Reach kCloseBy{3, 3};
  CosineDistances<Kernels> own(vectors, vectors);
  FloatImage rarity = vectors[0];
  for (int y = 0; y < rarity.height; ++y) {
    for (int x = 0; x < rarity.width; ++x) {
      FloatImage& within = own.from(x, y);
      for_each_near(within, x, y, kCloseBy, [&](int i, int j) { within.at(i, j) = 1; });
      rarity.at(x, y) = own.least();
    }
  }
  return rarity;
}

/// The median in the common view, or 1 if there is none.
inline float usual_distance(const FloatImage& distances, const FloatImage& shared) {
  std::vector<float> seen;
  for (std::size_t i = 0; i < shared.size(); ++i) {
    if (shared.values[i] != 0) seen.push_back(distances.values[i]);
  }
  return seen.empty() ? 1 : quantile(seen, 0.5F);
}

template <class Kernels>
FloatImage box_mean(const FloatImage& image, int width, int height) {
  return cells::smooth<Kernels>(image, cells::box(width), cells::box(height));
}

template <class Kernels>
void add_area_cues(const FloatImage& shared, Channels& cues) {
  const float usual = usual_distance(cues[kDistance + 1], shared);
  const FloatImage distance =
      combine([=](float value, float seen) { return seen != 0 ? value : usual; },
              cues[kDistance + 1], shared);
  const FloatImage thing = cues[kThing], rarity = cues[kRarity];
  cues.insert(cues.end(), {FloatImage(shared.width, shared.height, usual),
                           box_mean<Kernels>(distance, 3, 3), box_mean<Kernels>(distance, 7, 7),
                           box_mean<Kernels>(rarity, 3, 3), greatest_around(thing),
                           box_mean<Kernels>(thing, 3, 3), box_mean<Kernels>(thing, 7, 7)});
}

}  // namespace detail

/// For the patches of `view`. The `other` is on the same grid.
template <class Kernels>
Channels object_cues(const Description& view, const Description& other,
                     const Homography& other_from_view) {
  constexpr int kFarFromBorder = 4;
  const FloatImage shared = common_view(view.thing, other_from_view);
  const FloatImage probability = combine(logistic, other.thing);
  CosineDistances<Kernels> others(view.vectors, other.vectors);
  Channels channels(kPatchCues, shared);
  detail::for_each_counterpart(shared, other_from_view, [&](int x, int y, int i, int j) {
    detail::PatchCues cues{};
    FloatImage& distances = others.from(x, y);
    detail::add_nearby_cues(distances, other.thing, probability, i, j, cues);
    cues[kDistanceAnywhere] = others.least();
    update([](float& value, float weight) { value = (value - 1) * weight; }, distances,
           probability);
    cues[kMatchedThingAnywhere] = -others.least();
    for (int cue = 0; cue < kRarity; ++cue) channels[cue].at(x, y) = cues[cue];
  });
  channels[kRarity] = detail::patch_rarity<Kernels>(view.vectors);
  channels[kBorder] = steps_to_border(shared, kFarFromBorder);
  channels[kThing] = view.thing;
  detail::add_area_cues<Kernels>(shared, channels);
  return channels;
}

/// The object cues come first.
template <class Kernels>
Channels structure_cues(const Description& view, const Description& other,
                        const Homography& other_from_view) {
  const auto laid = [&](const FloatImage& plane) {
    return warp(plane, view.thing, other_from_view);
  };
  Channels cues = object_cues<Kernels>(view, other, other_from_view);
  for (const FloatImage& cue : object_cues<Kernels>(other, view, other_from_view.inverse())) {
    cues.push_back(laid(cue));
  }
  for (int d = 0; d < kDimensions; ++d) {
    cues.push_back(detail::box_mean<Kernels>(view.vectors[d], 5, 3));
    cues.push_back(detail::box_mean<Kernels>(laid(other.vectors[d]), 5, 3));
  }
  return cues;
}

}  // namespace changedet::learned
