// How likely a segment is to be a real change: a logistic model of a few physical cues.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "changedet/evidence/visits.hpp"
#include "changedet/segment/segment.hpp"
#include "changedet/segment/surfel_similarity.hpp"

namespace changedet {

namespace cue {
enum Index : std::size_t {
  bias,
  size,         ///< The log of the number of surfels that are evidence, up to a person's.
  extent,       ///< The log of their span in voxels. Twigs and rails sprawl; things do not.
  compactness,  ///< How many of the segment's surfels lie around each.
  strength,     ///< Their mean strength.
  sure,         ///< The log of the number, up to a few, that many scans of each visit agree on.
  in_the_open,  ///< The same, of those that are also far from all that the other visit has.
  unknown,      ///< The share of the segment that is not evidence.
  vote,
  range,  ///< The log of the nearest that they were seen from. Far things have fewer surfels.
  gone,   ///< 1 if it has disappeared.
  count
};
}  // namespace cue

using Cues = std::array<float, cue::count>;

/// Whether its own visit hit a surfel at more than `rate`, and the other lacks more than `missing`
/// hits. The counts of a merged cloud are assumed, so none of its surfels passes.
inline bool is_proven(const Surfel& surfel, float rate, float missing) {
  return surfel.nearest != Surfel::kAnyRange && surfel.own.hit_rate() > rate &&
         missing_hits(surfel.own, surfel.other) > missing;
}

inline bool is_sure(const Surfel& surfel) {
  constexpr float kRate = 0.8F, kMissing = 3;
  return is_proven(surfel, kRate, kMissing);
}

/// Thin objects have a lower hit rate, so the thresholds are lower.
inline bool is_in_the_open(const Surfel& surfel, const SurfelGrid& other) {
  constexpr int kOpenVoxels = 3;
  constexpr float kRate = 0.6F, kMissing = 1;
  return is_proven(surfel, kRate, kMissing) && !other.any_in(keys_around(surfel.key, kOpenVoxels));
}

/// How many of `keys` lie in the 3x3x3 voxels around `key`.
inline int count_adjacent(const std::vector<VoxelKey>& keys, const VoxelKey& key) {
  int count = 0;
  for (const VoxelKey& other : keys) {
    const auto step = (other - key + VoxelKey{1, 1, 1}).cast<unsigned>();
    count += static_cast<int>(all_true(step.x < 3, step.y < 3, step.z < 3));
  }
  return count;
}

/// The share of evidence in the whole thing that a segment belongs to (Neuman, Algorithm 3). A
/// shared surfel in the segment votes against, and so does one beside it, as far as it is likely to
/// be part of the same thing.
inline float vote_of(const Segment& segment, const Visits& visits, const VoxelModel& model) {
  constexpr std::size_t kMostAsked = 24;
  constexpr float kBeside = 0.5F;
  const SurfelGrid& own = visits.own(segment.kind);
  VoxelGrid<std::uint8_t> seen;
  for (const Surfel* surfel : segment.surfels) seen.insert(surfel->key);
  float in_favour = 0, against = 0;
  SurfelGroup inner, outer;
  for (const Surfel* surfel : segment.surfels) {
    const Verdict verdict = visits.weigh(segment.kind, *surfel).verdict;
    in_favour += static_cast<float>(verdict == Verdict::evidence);
    against += static_cast<float>(verdict == Verdict::shared);
    if (verdict == Verdict::shared) continue;
    own.for_each_in(keys_around(surfel->key, 1), [&](const Surfel& other) {
      const std::size_t known = seen.size();
      if (seen.insert(other.key) < known ||
          visits.weigh(segment.kind, other).verdict != Verdict::shared)
        return;
      inner.push_back(surfel);
      outer.push_back(&other);
    });
  }
  const std::vector<float> chances =
      SurfelSimilarity(own, model, visits.voxel_size_m)
          .continuity(subsample(inner, kMostAsked), subsample(outer, kMostAsked),
                      visits.other(segment.kind));
  for (const float chance : chances)
    against +=
        kBeside * chance * static_cast<float>(outer.size()) / static_cast<float>(chances.size());
  return in_favour / std::max(in_favour + against, 1.0F);
}

/// With a unanimous vote.
inline Cues cues_of(const Segment& segment, const Visits& visits) {
  const SurfelGroup& surfels = segment.surfels;
  constexpr std::size_t kMostSampled = 32;
  constexpr int kFullPatch = 10;
  constexpr float kFewSurfels = 8, kLargeSurfels = 80, kTypicalRangeSteps = 25;
  std::vector<VoxelKey> keys;
  std::vector<std::pair<const Surfel*, float>> evidence;  // With its strength.
  keys.reserve(surfels.size());
  evidence.reserve(surfels.size());
  KeyBox box;
  for (const Surfel* surfel : surfels) {
    keys.push_back(surfel->key);
    const Evidence weighed = visits.weigh(segment.kind, *surfel);
    if (weighed.verdict != Verdict::evidence) continue;
    evidence.emplace_back(surfel, weighed.strength);
    box.extend(surfel->key);
  }
  Cues cues{};
  double product_of_ranges = 1;
  for (std::size_t i = 0; i < evidence.size(); i += evidence.size() / kMostSampled + 1) {
    const Surfel& surfel = *evidence[i].first;
    cues[cue::bias] += 1;
    cues[cue::compactness] +=
        static_cast<float>(std::min(count_adjacent(keys, surfel.key), kFullPatch));
    cues[cue::strength] += evidence[i].second;
    cues[cue::sure] += static_cast<float>(is_sure(surfel));
    cues[cue::in_the_open] +=
        static_cast<float>(is_in_the_open(surfel, visits.other(segment.kind)));
    product_of_ranges *= surfel.nearest == Surfel::kAnyRange ? kTypicalRangeSteps
                                                             : std::max<float>(surfel.nearest, 1);
  }
  cues[cue::range] = static_cast<float>(std::log(product_of_ranges));
  const float sampled = std::max(cues[cue::bias], 1.0F);
  for (float& sum : cues) sum /= sampled;
  cues[cue::bias] = 1;
  for (const auto counted : {cue::sure, cue::in_the_open})
    cues[counted] =
        std::log(1 + std::min(cues[counted] * static_cast<float>(evidence.size()), kFewSurfels));
  cues[cue::size] = std::log(std::clamp(static_cast<float>(evidence.size()), 1.0F, kLargeSurfels));
  // Past that size, a wider span is no longer held against it.
  const float thinned =
      std::sqrt(std::min(kLargeSurfels / static_cast<float>(evidence.size() + 1), 1.0F));
  cues[cue::extent] = evidence.empty() ? 0 : std::log(1 + thinned * norm(box.size().cast<float>()));
  cues[cue::unknown] = 1 - static_cast<float>(evidence.size()) / static_cast<float>(surfels.size());
  cues[cue::vote] = 1;
  cues[cue::gone] = static_cast<float>(segment.kind == ChangeKind::disappeared);
  return cues;
}

inline float confidence_of(const Cues& cues, const Cues& weights) {
  return 1 / (1 + std::exp(-std::inner_product(cues.begin(), cues.end(), weights.begin(), 0.0F)));
}

/// Log odds for each unit of a cue, as `changedet_fit_confidence` printed them.
inline constexpr Cues kConfidenceWeights{-21.040F, 1.570F,  -0.792F, 1.054F, 1.387F, 2.131F,
                                         1.375F,   -2.097F, 7.520F,  1.433F, -1.585F};

}  // namespace changedet
