// The `cells` model: compares a photo densely with small stored pictures of the same place.
//
//   using Model = cells::Model<>;
//   const auto place = Model::appearance(cells::make_thumbnail(before));
//   const auto photo = Model::appearance(cells::make_thumbnail(after));
//   const auto outcome = Model::compare(photo, {place}, {weights.objects, weights.still});
//   const auto ranked = cells::ranked_features(outcome.decision, after.width, after.height);
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/vision/cells/findings.hpp"
#include "changedet/vision/cells/kernels.hpp"

namespace changedet::cells {

template <class Kernels = PlainKernels, class Descriptor = GradientDescriptor<Kernels>>
struct Model {
  static Appearance appearance(const Image& thumbnail) {
    return make_appearance<Descriptor, Kernels>(thumbnail);
  }

  static ImageAlignment align(const Appearance& photo, const Appearance& visit) {
    return cells::align<Kernels>(photo.outline, visit.outline);
  }

  static Pairing pair(const Appearance& photo, const Appearance& visit,
                      const ImageAlignment& alignment) {
    return pair_up<Descriptor, Kernels>(photo, visit, alignment);
  }

  /// There is at least one visit.
  static Outcome compare(const Appearance& photo, const std::vector<Appearance>& visits,
                         const Judge& judge) {
    std::vector<std::pair<ImageAlignment, const Appearance*>> aligned;
    aligned.reserve(visits.size());
    for (const Appearance& visit : visits) aligned.emplace_back(align(photo, visit), &visit);
    const Homography from_first = aligned[0].first.photo_from_place;
    std::stable_sort(aligned.begin(), aligned.end(), [](const auto& a, const auto& b) {
      return a.first.likeness > b.first.likeness;
    });
    aligned.resize(std::min(aligned.size(), kVisitsCompared));

    std::vector<Decision> decisions;
    decisions.reserve(aligned.size());
    for (const auto& [alignment, visit] : aligned) {
      decisions.push_back(decide<Kernels>(photo, pair(photo, *visit, alignment), judge));
    }
    // Below this, support tells of another season, which the network allows for already.
    constexpr float kLeastSupport = 0.15F;
    return {from_first, agree(std::move(decisions)),
            std::max(aligned[0].first.support, kLeastSupport)};
  }
};

}  // namespace changedet::cells
