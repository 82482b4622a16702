// Ranks features by r + (1 - p), where p is the probability of change and r a feature's rank
// within its group, so that the top of the list holds one feature of each object (Tanaka, II-B).
#pragma once

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include "changedet/core/results.hpp"

namespace changedet {

/// The group of a feature that lies on no object.
inline constexpr int kIsolated = -1;

struct GroupedFeature {
  float x = 0, y = 0;
  float probability = 0;
  int group = kIsolated;
};

/// Lower ranks first. `rank` counts from 1.
constexpr float ranking_score(int rank, float probability) {
  return static_cast<float>(rank) + (1 - probability);
}

/// Best first; ties keep their order.
inline void sort_by_score(std::vector<RankedFeature>& features) {
  std::stable_sort(
      features.begin(), features.end(),
      [](const RankedFeature& a, const RankedFeature& b) { return a.score < b.score; });
}

/// Isolated features rank behind the last of the largest group. Without `suppress`, every r is 1.
inline std::vector<RankedFeature> rank_features(std::vector<GroupedFeature> features,
                                                bool suppress = true) {
  std::stable_sort(features.begin(), features.end(),
                   [](const auto& a, const auto& b) { return a.probability > b.probability; });
  std::unordered_map<int, int> sizes;
  std::vector<int> ranks(features.size(), 1);
  int largest = 0;
  for (std::size_t i = 0; suppress && i < features.size(); ++i) {
    if (features[i].group == kIsolated) continue;
    ranks[i] = ++sizes[features[i].group];
    largest = std::max(largest, ranks[i]);
  }
  std::vector<RankedFeature> ranked;
  ranked.reserve(features.size());
  for (std::size_t i = 0; i < features.size(); ++i) {
    const auto& [x, y, probability, group] = features[i];
    const int rank = group == kIsolated ? largest + 1 : ranks[i];
    ranked.push_back({x, y, probability, ranking_score(rank, probability)});
  }
  sort_by_score(ranked);
  return ranked;
}

}  // namespace changedet
