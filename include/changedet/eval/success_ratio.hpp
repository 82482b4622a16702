// Tanaka's success ratio. One image with a change is hidden among 99 without, all their features
// are ranked together, and it is a success when a feature on the change is among the first few.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

inline constexpr std::size_t kDistractors = 99;

/// The scores of one image's features. A lower score ranks first.
struct RankedQuery {
  bool has_change = false;
  std::optional<float> best_on_change;
  std::vector<float> elsewhere;

  void add(float score, bool on_change) {
    if (on_change) {
      best_on_change = std::min(score, best_on_change.value_or(score));
    } else {
      elsewhere.push_back(score);
    }
  }

  /// Ties go against the change.
  std::size_t ahead_of(float score) const {
    return static_cast<std::size_t>(
        std::count_if(elsewhere.begin(), elsewhere.end(), [&](float s) { return s <= score; }));
  }
};

/// The ratio within each of `ranks`; empty if no query has a change. With more than 99 unchanged
/// queries it is the mean over seeded draws of them, and with fewer it takes them all.
inline std::vector<double> success_ratios(const std::vector<RankedQuery>& queries,
                                          Span<const std::size_t> ranks) {
  constexpr int kDraws = 100;
  Random random(0);
  std::vector<double> ratios(ranks.size());
  double collections = 0;
  for (const RankedQuery& query : queries) {
    if (!query.has_change) continue;
    collections += kDraws;
    if (!query.best_on_change) continue;
    std::vector<std::size_t> ahead;
    for (const RankedQuery& other : queries) {
      if (!other.has_change) ahead.push_back(other.ahead_of(*query.best_on_change));
    }
    const std::size_t own = query.ahead_of(*query.best_on_change);
    for (int draw = 0; draw < kDraws; ++draw) {
      random.shuffle(ahead);
      std::size_t rank = own;
      for (std::size_t i = 0; i < std::min(kDistractors, ahead.size()); ++i) rank += ahead[i];
      for (std::size_t i = 0; i < ranks.size(); ++i) ratios[i] += rank < ranks[i];
    }
  }
  if (collections == 0) return {};
  for (double& ratio : ratios) ratio /= collections;
  return ratios;
}

}  // namespace changedet
