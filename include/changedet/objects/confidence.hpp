// How likely a tracked change is to be real.
#pragma once

#include <algorithm>
#include <cmath>

#include "changedet/objects/piece.hpp"

namespace changedet {

/// A change's voxels, summed up. The means are weighted by evidence.
struct Cues {
  float mass = 0;  ///< The sum of the evidence.
  float evidence = 0, gap_m = 0, novelty = 0, kinship = 0;
  float bottom_m = 0, top_m = 0;  ///< Above the ground.
  int sightings = 0;
  float refuted = 0;  ///< The share of its voxels that scans since the last sighting deny.
};

template <class Voxels>
Cues cues_of(const Voxels& voxels) {
  Cues cues;
  cues.bottom_m = Boxf::kHuge;
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    const ChangedVoxel& v = voxels[i];
    cues.mass += v.evidence;
    cues.gap_m += v.evidence * v.gap_m;
    cues.novelty += v.evidence * v.novelty;
    cues.kinship += v.evidence * v.kinship;
    cues.bottom_m = std::min(cues.bottom_m, v.height_m);
    cues.top_m = std::max(cues.top_m, v.height_m);
  }
  if (cues.mass == 0) return cues;
  cues.evidence = cues.mass / static_cast<float>(voxels.size());
  cues.gap_m /= cues.mass;
  cues.novelty /= cues.mass;
  cues.kinship /= cues.mass;
  return cues;
}

inline float confidence_of(ChangeKind kind, const Cues& cues) {
  (void)kind;
  const float log_odds = -5.5F + 1.8F * std::log(cues.mass + 1e-3F) + 6 * cues.gap_m -
                         5 * cues.kinship + 1.5F * cues.novelty - 8 * cues.refuted +
                         0.5F * std::log(static_cast<float>(cues.sightings));
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace changedet
