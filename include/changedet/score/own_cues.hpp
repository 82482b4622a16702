// The cues that a segment's own surfels give. They are cheap, and are read at every scan.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/evidence/visits.hpp"
#include "changedet/map/cloud.hpp"
#include "changedet/score/cues.hpp"
#include "changedet/segment/segment.hpp"

namespace changedet {
namespace detail {

/// Whether its own visit hit a surfel at more than `rate`, and the other lacks more than `missing`
/// hits.
inline bool is_proven(const Surfel& surfel, float rate, float missing) {
  return surfel.own.hit_rate() > rate && missing_hits(surfel.own, surfel.other) > missing;
}

inline bool is_sure(const Surfel& surfel) {
  constexpr float kRate = 0.8F, kMissing = 3;
  return is_proven(surfel, kRate, kMissing);
}

/// Thin objects have a lower hit rate, so the thresholds are lower.
inline bool is_in_the_open(const Surfel& surfel, const SurfelGrid& other) {
  constexpr int kOpenVoxels = 3;
  constexpr float kRate = 0.6F, kMissing = 1;
  return is_proven(surfel, kRate, kMissing) &&
         !other.any_of_in(keys_around(surfel.key, kOpenVoxels),
                          [](const Surfel& near) { return !near.own.fleeting(); });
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

/// Sets those that are means over the evidence.
inline void set_mean_cues(const Segment& segment, const SurfelGroup& evidence, const Visits& visits,
                          Cues& cues) {
  constexpr std::size_t kMostSampled = 32;
  constexpr int kFullPatch = 10;
  constexpr float kTypicalRangeSteps = 25, kManyScans = 12;
  std::vector<VoxelKey> keys;
  keys.reserve(segment.surfels.size());
  for (const Surfel* surfel : segment.surfels) keys.push_back(surfel->key);
  const SurfelGroup sample = subsample(evidence, kMostSampled);
  for (const Surfel* surfel : sample) {
    const auto add = [&](cue::Index index, auto value) {
      cues[index] += static_cast<float>(value) / static_cast<float>(sample.size());
    };
    add(cue::compactness, std::min(count_adjacent(keys, surfel->key), kFullPatch));
    add(cue::strength, visits.weigh(segment.kind, *surfel).strength);
    // A map that was a cloud keeps the trails of what moved, which scans surely pass through.
    const bool may_be_trail = visits.sensor && surfel->nearest == Surfel::kAnyRange;
    add(cue::sure, !may_be_trail && is_sure(*surfel));
    add(cue::in_the_open, !may_be_trail && is_in_the_open(*surfel, visits.other(segment.kind)));
    add(cue::range, surfel->nearest == Surfel::kAnyRange ? kTypicalRangeSteps : surfel->nearest);
    add(cue::hits, std::min<float>(surfel->own.hits, may_be_trail ? kTrustedHits + 1 : kManyScans));
    add(cue::missing, std::min(missing_hits(surfel->own, surfel->other), kManyScans));
    add(cue::rate, static_cast<float>(surfel->own.hits) /
                       static_cast<float>(surfel->own.hits + surfel->own.passes));
    add(cue::earlier, surfel->earlier_passes > 0);
    add(cue::brackets, surfel->other.passes == 0);
    add(cue::flat, surfel->form == Form::flat);
    add(cue::scattered, surfel->form == Form::scattered);
  }
}

}  // namespace detail

inline SurfelGroup evidence_in(const Segment& segment, const Visits& visits) {
  if (segment.is_by_novelty()) return segment.surfels;
  SurfelGroup evidence;
  std::copy_if(segment.surfels.begin(), segment.surfels.end(), std::back_inserter(evidence),
               [&](const Surfel* surfel) { return visits.is_evidence(segment.kind, *surfel); });
  return evidence;
}

/// `evidence` is that of the segment, and is not empty. Every cue stops growing at about a car's
/// size, so that a lorry is judged like the things that the weights were fitted to.
inline Cues own_cues_of(const Segment& segment, const SurfelGroup& evidence, const Visits& visits) {
  constexpr float kFewSurfels = 8, kLargeSurfels = 80, kLargeSpread = 3, kNoiseVoxels = 0.25F;
  const auto count = static_cast<float>(evidence.size());
  Cues cues{1};
  detail::set_mean_cues(segment, evidence, visits, cues);
  for (const auto counted : {cue::sure, cue::in_the_open})
    cues[counted] = std::log1p(std::min(cues[counted] * count, kFewSurfels));
  for (const auto skewed : {cue::range, cue::hits, cue::missing})
    cues[skewed] = std::log1p(cues[skewed]);
  cues[cue::size] = std::log(std::min(count, kLargeSurfels));
  cues[cue::many] = std::log(std::clamp(count / kLargeSurfels, 1.0F, 8.0F));
  cues[cue::unknown] = 1 - count / static_cast<float>(segment.surfels.size());
  cues[cue::smoothed] = static_cast<float>(segment.is_smoothed_away);
  cues[cue::recoloured] = static_cast<float>(segment.kind == ChangeKind::altered);
  cues[cue::within_gone] = static_cast<float>(segment.is_within_gone);
  cues[cue::merged] = static_cast<float>(!visits.sensor);
  cues[cue::gone] = static_cast<float>(segment.kind == ChangeKind::disappeared);

  const Lattice in_voxels(1, evidence[0]->key);
  Scatter scatter;
  for (const Surfel* surfel : evidence) scatter.add(position_in(in_voxels, *surfel));
  const Vec3f spread = scatter.shape(kNoiseVoxels).spread_m;
  cues[cue::extent] = std::log1p(std::sqrt(std::min(kLargeSurfels / count, 1.0F)) * norm(spread));
  cues[cue::width] = std::log(std::min(spread.y, kLargeSpread / 2));
  cues[cue::length] = std::log(std::min(spread.z, kLargeSpread));
  return cues;
}

}  // namespace changedet
