// The one test for a change, the same in both directions: a surfel is evidence where the other
// visit lacks the hits that it should have had. It depends only on the counts, so later scans can
// strengthen or withdraw it.
#pragma once

#include <algorithm>

#include "changedet/voxel/surfel.hpp"

namespace changedet {

/// The hits that `other` would have had in place of its passes, had the thing been there. Brackets
/// are discounted by how often the surfel's own visit bracketed it, and soon stop adding up: a rail
/// can lie between the same two beams in every scan.
inline float missing_hits(const RayCounts& own, const RayCounts& other, float earlier_passes = 0) {
  constexpr float kBracketWeight = 0.5F, kMostFromBrackets = 2;
  return static_cast<float>(other.passes) * own.hit_rate(earlier_passes) +
         std::min(kBracketWeight * static_cast<float>(other.brackets), kMostFromBrackets) *
             own.hit_rate(earlier_passes + static_cast<float>(own.brackets));
}

/// Whether a visit's latest scans have stopped hitting what its earlier ones did.
inline bool has_left(const RayCounts& counts, float missing_needed) {
  const int earlier_passes = std::max(counts.passes - counts.passes_since_hit, 0);
  return static_cast<float>(counts.passes_since_hit) *
             RayCounts::of(counts.hits, earlier_passes).hit_rate() >=
         missing_needed;
}

enum class Verdict {
  unknown,   ///< The other visit did not see the spot, or the surfel is too porous to tell.
  shared,    ///< Both visits hit it.
  evidence,  ///< Only its own visit has it.
};

struct Evidence {
  Verdict verdict = Verdict::unknown;
  float strength = 0;  ///< From 0 to 1.
};

/// Stray hits on a quarter of the occasions do not make a surfel shared. Otherwise nobody would be
/// found on a spot where people walked during mapping.
inline bool is_shared(const RayCounts& other, float missing) {
  constexpr float kStrayShare = 0.35F;
  return static_cast<float>(other.hits) > kStrayShare * missing;
}

inline Evidence weigh_counts(const RayCounts& own, const RayCounts& other, float earlier_passes) {
  constexpr float kLeastMissing = 0.2F, kSureMissing = 2;
  const float missing = missing_hits(own, other, earlier_passes);
  if (is_shared(other, missing)) return {Verdict::shared, 0};
  if (missing < kLeastMissing || own.hit_rate(earlier_passes) <= RayCounts::kSolidRate) return {};
  return {Verdict::evidence, std::min(missing / kSureMissing, 1.0F)};
}

/// For a surfel of the map: has it disappeared?
inline Evidence weigh_mapped(const Surfel& surfel) {
  constexpr float kMissingToLeave = 6;  // It was hit earlier, so the threshold is high.
  if (surfel.optional) return {surfel.other.hits > 0 ? Verdict::shared : Verdict::unknown, 0};
  if (surfel.other.hits > 0 && surfel.other.passes_since_hit == 0) return {Verdict::shared, 0};
  const bool left_meanwhile = has_left(surfel.other, kMissingToLeave);
  return weigh_counts(
      surfel.own, left_meanwhile ? RayCounts::of(0, surfel.other.passes_since_hit) : surfel.other,
      0);
}

/// The passes that came before a drive's surfel was first hit. While it is being hit, it does not
/// matter that the spot was empty before. Afterwards that marks it as something that moves.
inline float earlier_passes_of(const Surfel& surfel, std::uint32_t scan) {
  return static_cast<float>(surfel.last_scan == scan ? 0 : surfel.earlier_passes);
}

/// Whether the drive, after `scan`, still has something at one of its surfels.
inline bool is_occupied(const Surfel& surfel, std::uint32_t scan) {
  constexpr float kMissingToLeave = 2;
  if (surfel.carried) return surfel.last_scan == scan;
  return surfel.own.hit_rate(earlier_passes_of(surfel, scan)) > RayCounts::kSolidRate &&
         !has_left(surfel.own, kMissingToLeave);
}

/// For a surfel of the drive, after `scan`: has it appeared?
inline Evidence weigh_driven(const Surfel& surfel, std::uint32_t scan) {
  const Evidence evidence = weigh_counts(surfel.own, surfel.other, earlier_passes_of(surfel, scan));
  return evidence.verdict == Verdict::evidence && !is_occupied(surfel, scan) ? Evidence{}
                                                                             : evidence;
}

}  // namespace changedet
