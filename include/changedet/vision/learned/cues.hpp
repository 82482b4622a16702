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

/// A patch is sought within each of these reaches of where the shift puts it, to allow for
/// parallax.
inline constexpr std::array<PatchShift, 4> kReaches{{{0, 0}, {1, 1}, {2, 1}, {4, 2}}};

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

/// The distances from one patch to all those of a view.
template <class Kernels>
class Distances {
 public:
  explicit Distances(const Description& view)
      : vectors_(stack(view.vectors)), values_(view.thing), scratch_(values_.size()) {}

  FloatImage& from(const Description& view, int x, int y) {
    std::array<float, kDimensions> negated{};
    for (int d = 0; d < kDimensions; ++d) negated[d] = -view.vectors[d].at(x, y);
    std::fill(values_.values.begin(), values_.values.end(), 1.0F);
    Kernels::correlate(vectors_.row(0), vectors_.width, negated, values_.values);
    return values_;
  }

  float least() { return Kernels::lower(values_.row(0), scratch_, 1); }

 private:
  FloatImage vectors_, values_;
  std::vector<float> scratch_;
};

/// Calls `visit(x, y)` for each patch of `image` within `reach` of a patch.
template <class Visit>
void for_each_near(const FloatImage& image, int x, int y, const PatchShift& reach,
                   const Visit& visit) {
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

inline float steps_to_border(const FloatImage& shared, int x, int y) {
  constexpr int kFar = 4;
  int steps = std::min({x + 1, shared.width - x, kFar});
  for_each_near(shared, x, y, {kFar, kFar}, [&](int i, int j) {
    if (shared.at(i, j) == 0) steps = std::min(steps, std::max(std::abs(i - x), std::abs(j - y)));
  });
  return static_cast<float>(steps);
}

template <class Kernels>
FloatImage box_mean(const FloatImage& image, int width, int height) {
  return cells::smooth<Kernels>(image, cells::box(width), cells::box(height));
}

template <class Kernels>
void add_area_cues(const FloatImage& shared, Channels& cues) {
  std::vector<float> distances;
  for (std::size_t i = 0; i < shared.size(); ++i) {
    if (shared.values[i] != 0) distances.push_back(cues[kDistance + 1].values[i]);
  }
  const float usual = quantile(distances, 0.5F);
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

/// For the patches of `view`. The `other`, on the same grid, lies `shift` farther on.
template <class Kernels>
Channels object_cues(const Description& view, const Description& other, const PatchShift& shift) {
  constexpr PatchShift kCloseBy{3, 3};
  const FloatImage shared = shared_patches(view.grid(), shift);
  const FloatImage probability = combine(cells::logistic, other.thing);
  detail::Distances<Kernels> own(view), others(other);
  Channels channels(kPatchCues, shared);
  for (int y = 0; y < shared.height; ++y) {
    for (int x = 0; x < shared.width; ++x) {
      detail::PatchCues cues{};
      FloatImage& distances = others.from(view, x, y);
      detail::add_nearby_cues(distances, other.thing, probability, x + shift.x, y + shift.y, cues);
      cues[kDistanceAnywhere] = others.least();
      update([](float& value, float weight) { value = (value - 1) * weight; }, distances,
             probability);
      cues[kMatchedThingAnywhere] = -others.least();

      FloatImage& within = own.from(view, x, y);
      detail::for_each_near(within, x, y, kCloseBy, [&](int i, int j) { within.at(i, j) = 1; });
      cues[kRarity] = own.least();
      cues[kBorder] = detail::steps_to_border(shared, x, y);
      cues[kThing] = view.thing.at(x, y);
      for (int cue = 0; cue < kPatchCues; ++cue) channels[cue].at(x, y) = cues[cue];
    }
  }
  detail::add_area_cues<Kernels>(shared, channels);
  return channels;
}

/// The object cues come first.
template <class Kernels>
Channels structure_cues(const Description& view, const Description& other,
                        const PatchShift& shift) {
  Channels cues = object_cues<Kernels>(view, other, shift);
  for (const FloatImage& cue : object_cues<Kernels>(other, view, -shift)) {
    cues.push_back(shifted(cue, shift.x, shift.y));
  }
  for (int d = 0; d < kDimensions; ++d) {
    cues.push_back(detail::box_mean<Kernels>(view.vectors[d], 5, 3));
    cues.push_back(detail::box_mean<Kernels>(shifted(other.vectors[d], shift.x, shift.y), 5, 3));
  }
  return cues;
}

}  // namespace changedet::learned
