// What the scorer knows of a segment, and the fitted model that weighs it.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "changedet/core/logistic.hpp"

namespace changedet {

/// Lengths are in voxels, and "nearby" is within five. The order is pinned: it is stored.
namespace cue {
enum Index : std::size_t {
  bias,
  // Of the segment itself.
  size,    ///< The log of the number of surfels that are evidence, up to a person's.
  many,    ///< The log of how many times that it is, for a larger thing.
  extent,  ///< The log of their spread, for their number. Twigs and rails sprawl; things do not.
  width,   ///< The log of their spread along the middle axis.
  length,  ///< The same along the longest.
  compactness,  ///< How many of the segment's surfels lie around each.
  flat,         ///< The share of them that lie on planes.
  scattered,    ///< The share that have no plane or line.
  strength,     ///< Their mean strength as evidence.
  sure,         ///< The log of the number, up to a few, that many scans of each visit agree on.
  in_the_open,  ///< The same, of those that are also far from all that the other visit has.
  hits,         ///< The log of their mean hits by their own visit.
  missing,      ///< The log of the mean hits that the other visit lacks.
  rate,         ///< Their mean share of hits.
  earlier,      ///< The share that their own visit first saw empty.
  brackets,     ///< The share that no ray of the other visit went right through.
  unknown,      ///< The share of the segment that is not evidence.
  range,        ///< The log of the nearest that they were seen from. Far things have fewer surfels.
  gone,         ///< 1 if it has disappeared.
  smoothed,     ///< 1 if the graph cut left it to its surroundings.
  recoloured,   ///< 1 if both visits hit it, and saw different hues.
  within_gone,  ///< 1 if it stands in the space of something that has gone.
  merged,       ///< 1 if the later visit is a merged cloud, whose passes are inferred.
  // Of its context.
  vote,       ///< The share of evidence in the whole thing that it belongs to (Algorithm 3).
  kernel,     ///< The log of Algorithm 2's kernel sum over the other visit's surfels nearby.
  gap,        ///< The log of the distance to the other visit's nearest surfel.
  coplanar,   ///< Of what appeared: the share of the other visit nearby whose plane it lies in.
  thickness,  ///< How far its own surfels fill a volume, as leaves and dust do, and not a surface.
  height,     ///< The log of its height over the surface below.
  map_count,  ///< The log of the number of the map's surfels nearby.
  map_flat,   ///< The share of those that are plain, solid surface.
  map_scattered,     ///< The share that have no plane or line.
  map_porous,        ///< The log of the number that mapping itself hit only at times.
  map_porous_close,  ///< The same, right beside it.
  map_fleeting,      ///< The log of the number that it hardly ever hit, as where people walked.
  map_evidence,      ///< The log of the number that have gone, apart from itself.
  drive_unshared,    ///< The share of the drive's surfels nearby that the map does not have.
  drive_evidence,    ///< The log of the number that have appeared, apart from itself.
  count
};
inline constexpr std::size_t kOwnCount = vote;
}  // namespace cue

using Cues = std::array<float, cue::count>;

inline float weighted_sum(const Cues& cues, const Cues& weights) {
  return std::inner_product(cues.begin(), cues.end(), weights.begin(), 0.0F);
}

/// One hidden layer of rectified units.
struct Perceptron {
  static constexpr std::size_t kUnits = 32;

  std::array<Cues, kUnits> hidden{};
  std::array<float, kUnits> output{};
  float output_bias = 0;

  float probability(const Cues& cues) const {
    float log_odds = output_bias;
    for (std::size_t unit = 0; unit < kUnits; ++unit)
      log_odds += output[unit] * std::max(weighted_sum(cues, hidden[unit]), 0.0F);
    return logistic(log_odds);
  }
};

inline bool is_of_cloud(const Cues& cues) { return cues[cue::merged] > 0; }

/// Perceptrons behind a linear screen that needs no context. A merged cloud has its own, since its
/// many false segments would otherwise teach the one for scans to doubt people who stand by things.
struct ScorerWeights {
  Cues screen{};
  Cues typical{};  ///< The value that a cue takes when its module is switched off.
  Perceptron for_scans{}, for_clouds{};

  /// Nearly every real thing passes, and few false ones.
  bool passes_screen(const Cues& own) const {
    constexpr float kLeastConfidence = 0.002F;
    return logistic(weighted_sum(own, screen)) > kLeastConfidence;
  }

  float confidence(const Cues& cues) const {
    return (is_of_cloud(cues) ? for_clouds : for_scans).probability(cues);
  }
};

}  // namespace changedet
