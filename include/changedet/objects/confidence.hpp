// How likely a tracked change is to be real: a logistic model of a few physical cues.
#pragma once

#include <algorithm>
#include <cmath>

#include "changedet/objects/piece.hpp"

namespace changedet {

/// A change's voxels, summed up.
struct Cues {
  float evidence = 0;  ///< The mean.
  float certain = 0;   ///< How many voxels leave no doubt.
  // Means of the fields of `ChangedVoxel`, weighted by evidence.
  float gap = 0, novelty = 0, kinship = 0, solidity = 0;
  float bottom_m = 0, top_m = 0;
  // What only a track knows.
  float neighbours = 1;  ///< The mean count in 3x3x3 voxels. Twigs and drops are scattered.
  float support = 1;     ///< The mean number of scans that showed a voxel.
  float refuted = 0;     ///< The share of its voxels that scans since the last sighting deny.
};

template <class Voxels>
Cues cues_of(const Voxels& voxels) {
  Cues cues;
  cues.bottom_m = Boxf::kHuge;
  float mass = 0;
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    const ChangedVoxel& v = voxels[i];
    mass += v.evidence;
    cues.certain += static_cast<float>(v.evidence > 0.9F);
    cues.gap += v.evidence * v.gap;
    cues.novelty += v.evidence * v.novelty;
    cues.kinship += v.evidence * v.kinship;
    cues.solidity += v.evidence * v.solidity;
    cues.bottom_m = std::min(cues.bottom_m, v.height_m);
    cues.top_m = std::max(cues.top_m, v.height_m);
  }
  if (mass == 0) return cues;
  cues.evidence = mass / static_cast<float>(voxels.size());
  for (float* sum : {&cues.gap, &cues.novelty, &cues.kinship, &cues.solidity}) *sum /= mass;
  return cues;
}

/// Log odds for each unit of a cue. docs/figures.md says how they were set.
struct ConfidenceWeights {
  float bias, neighbours, certain, evidence, gap, novelty, support;
  float kinship, afloat, small_afloat, flat, porous, refuted;
};

inline constexpr ConfidenceWeights kArrivalWeights{-10.5F, 1.9F, 1.7F, 3, 3.1F, 0.3F,
                                                   2.2F,  // The bias, and what speaks for a change.
                                                   -2.2F,  -2,   -2,   0, -3,   -5};
inline constexpr ConfidenceWeights kDepartureWeights{
    -7.9F, 3.9F, 1.2F,  0.3F,  0, 0, 0.9F,  // Gap and novelty are measured against sparse scans.
    -3,    -3,   -4.8F, -2.2F, 0, -3};

inline float confidence_of(ChangeKind kind, const Cues& cues) {
  const ConfidenceWeights& w =
      kind == ChangeKind::disappeared ? kDepartureWeights : kArrivalWeights;
  const auto ramp = [](float value, float zero, float one) {
    return std::clamp((value - zero) / (one - zero), 0.0F, 1.0F);
  };
  // Most of what hangs in the air is foliage, but a barrier does too, so size wins that back.
  const float afloat = ramp(cues.bottom_m, 0.3F, 1);
  const float in_favour = w.neighbours * std::log(std::min(cues.neighbours, 10.0F)) +
                          w.certain * std::log1p(std::min(cues.certain, 40.0F)) +
                          w.evidence * cues.evidence + w.gap * cues.gap + w.novelty * cues.novelty +
                          w.support * std::log(cues.support);
  const float against = w.kinship * cues.kinship +
                        afloat * (w.afloat + w.small_afloat * ramp(cues.certain, 30, 0)) +
                        w.flat * ramp(cues.top_m, 0.4F, 0.13F) +
                        w.porous * ramp(cues.solidity, 0.6F, 0.4F) + w.refuted * cues.refuted;
  return 1 / (1 + std::exp(-(w.bias + in_favour + against)));
}

}  // namespace changedet
