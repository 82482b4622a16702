// Chooses the voxel that a segment grows from (Neuman, Algorithm 4): of k random candidates, the
// one with the highest s(i) = sum over the others of max(0, c(i, j)) (Eq. 2).
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

/// Up to `count` of `pool`, without repeats.
inline std::vector<std::uint32_t> draw_candidates(Span<const std::uint32_t> pool, std::size_t count,
                                                  Random& random) {
  std::vector<std::uint32_t> drawn(pool.begin(), pool.end());
  count = std::min(count, drawn.size());
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(drawn[i], drawn[i + random.below(drawn.size() - i)]);
  }
  drawn.resize(count);
  return drawn;
}

/// One of `candidates`, or nothing if no two are alike. `similarity(i, others, out)` writes the
/// symmetric c(i, j) for each j of the `Span<const std::uint32_t>` into the `Span<float>`.
template <class Similarity>
std::optional<std::uint32_t> select_seed(Span<const std::uint32_t> candidates,
                                         const Similarity& similarity) {
  std::vector<float> scores(candidates.size()), confidences(candidates.size());
  for (std::size_t i = 1; i < candidates.size(); ++i) {
    similarity(candidates[i], Span<const std::uint32_t>(candidates.data(), i),
               Span<float>(confidences.data(), i));
    for (std::size_t j = 0; j < i; ++j) {
      const float agreement = std::max(0.0F, confidences[j]);
      scores[i] += agreement;
      scores[j] += agreement;
    }
  }
  const auto best = std::max_element(scores.begin(), scores.end());
  if (best == scores.end() || *best <= 0) return std::nullopt;
  return candidates[static_cast<std::size_t>(best - scores.begin())];
}

/// Makes such a `similarity` from a function `c(i, j)` of one pair.
template <class Confidence>
auto pairwise(Confidence confidence) {
  return [confidence](std::uint32_t i, Span<const std::uint32_t> others, Span<float> out) {
    for (std::size_t n = 0; n < others.size(); ++n) out[n] = confidence(i, others[n]);
  };
}

}  // namespace changedet
