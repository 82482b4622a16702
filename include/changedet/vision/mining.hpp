// Change mining: draws examples of change for a known object from the vocabulary (Tanaka, II-A).
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/vision/vocabulary.hpp"
#include "changedet/vision/words_options.hpp"

namespace changedet::words {

/// A classifier learns from at most 400 examples, half of each class.
inline constexpr std::size_t kExamplesPerClass = 200;

/// Mining looks at no more words than this, so its time does not grow with the vocabulary.
inline constexpr std::size_t kMiningPool = 16'384;

struct MiningRule {
  Mining strategy = Mining::uniform;
  int exclusion_bits = 10;  ///< A word nearer than this to a known feature is left out.
  std::size_t count = kExamplesPerClass;
};

/// Steps of this size visit every word once, and any run of them is spread evenly.
inline std::size_t even_stride(std::size_t words) {
  auto stride = static_cast<std::size_t>(0.618034 * static_cast<double>(words));
  while (std::gcd(stride, words) != 1) ++stride;
  return stride;
}

/// Distinct words, fewer than the rule's count only if no more are eligible.
inline std::vector<WordId> mine_changes(Descriptors known, Descriptors vocabulary,
                                        const MiningRule& rule, Random& random,
                                        HammingKernel kernel = plain_hamming) {
  if (vocabulary.empty()) return {};
  const std::size_t wanted = rule.strategy == Mining::uniform ? rule.count : kMiningPool;
  const std::size_t stride = even_stride(vocabulary.size());
  const std::size_t pool = std::min(kMiningPool, vocabulary.size());

  std::vector<Neighbour> candidates;
  std::size_t word = random.below(vocabulary.size());
  for (std::size_t tried = 0; tried < pool && candidates.size() < wanted; ++tried) {
    word = (word + stride) % vocabulary.size();
    const int bits = nearest(vocabulary[word], known, kernel).bits;
    if (bits >= rule.exclusion_bits) candidates.push_back({word, bits});
  }
  std::stable_sort(candidates.begin(), candidates.end(), [&](const auto& a, const auto& b) {
    return rule.strategy == Mining::farthest ? a.bits > b.bits : a.bits < b.bits;
  });
  std::vector<WordId> mined(std::min(rule.count, candidates.size()));
  for (std::size_t i = 0; i < mined.size(); ++i) {
    mined[i] = static_cast<WordId>(candidates[i].index);
  }
  return mined;
}

}  // namespace changedet::words
