// Tests a pose: whether its fit is acceptable, and whether it is as good as the drive's earlier
// fits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "changedet/align/agreement.hpp"
#include "changedet/align/localization.hpp"

namespace changedet {

/// What supports a pose besides its fit.
enum class Prior {
  searched,  ///< Nothing: it is the best of a whole map.
  nearby,    ///< It lies within the stated error of the drive's poses.
  given,     ///< The drive's poses put the scan just there.
  odometry,  ///< It follows from a fit just before.
};

namespace detail {

/// Above this `slide_odds`, a fit has more conflicts than a correct pose should.
inline constexpr float kPoorOdds = 4;

/// The conflict that a few changes and some foliage cause.
inline constexpr float kSlightConflict = 0.15F;

inline bool is_constrained(const Agreement& agreement) {
  return agreement.weakest_support() > AxisTally::kPriorCount;
}

/// For a pose that only its fit supports. A scan that barely overlaps the map has few chances to
/// conflict with it, and a floor and one wall can coincide by chance, so those limits are stricter.
inline bool agrees(const Agreement& agreement, float most_conflict) {
  constexpr float kMostForInliers = 0.4F, kMostOfOneAxis = 0.5F;
  return agreement.conflict() < std::min(most_conflict, kMostForInliers * agreement.inliers) &&
         agreement.worst_conflict() < kMostOfOneAxis &&
         (is_constrained(agreement) || agreement.greater_conflict() < kSlightConflict);
}

/// Things were only added, or only removed, and the rest still constrains the pose: it has normals
/// along every axis, or is much of the scan.
inline bool has_only_changed(const Agreement& agreement, Prior prior) {
  constexpr float kAfterFit = 0.45F, kAroundObject = 0.6F;
  const bool is_much_left = prior == Prior::odometry
                                ? agreement.is_one_object || agreement.inliers > kAfterFit
                                : agreement.is_one_object && agreement.inliers > kAroundObject;
  return agreement.mutual_conflict() < kSlightConflict && agreement.inliers >= kLeastInliers &&
         (is_much_left || (is_constrained(agreement) && agreement.slide_odds() < kPoorOdds));
}

/// The stronger the prior, the more conflict is allowed.
inline bool is_believed(const Agreement& agreement, Prior prior) {
  constexpr float kSearchedConflict = 0.2F, kNearbyConflict = 0.25F, kTrackedConflict = 0.4F,
                  kTrackedOneWay = 0.6F;
  switch (prior) {
    case Prior::searched:
      return agrees(agreement, kSearchedConflict);
    case Prior::nearby:
      return agrees(agreement, kNearbyConflict);
    case Prior::given:
      return agrees(agreement, kNearbyConflict) || has_only_changed(agreement, prior);
    case Prior::odometry:
      break;
  }
  return (agreement.conflict() < kTrackedConflict &&
          agreement.greater_conflict() < kTrackedOneWay) ||
         has_only_changed(agreement, prior);
}

}  // namespace detail

/// Nothing if a scan may be compared at a pose with this agreement.
inline std::optional<Refusal> test_pose(const Agreement& agreement, Prior prior) {
  constexpr float kLeastUnaided = 0.5F;
  const bool is_aided =
      prior == Prior::odometry || (prior != Prior::searched && detail::is_constrained(agreement));
  const bool is_believed = detail::is_believed(agreement, prior);
  if (agreement.inliers >= (is_aided ? kLeastInliers : kLeastUnaided))
    return is_believed ? std::nullopt : std::optional(Refusal::misfit);
  return is_believed || agreement.greater_conflict() < detail::kSlightConflict ? Refusal::off_map
                                                                               : Refusal::misfit;
}

/// Whether a pose competes with one elsewhere, even if it fails `test_pose`. Walls along both axes
/// must fit it, or walls along one axis while the rest are hidden or gone.
inline bool is_rival(const Agreement& agreement) {
  constexpr float kLeastWall = 2 * AxisTally::kPriorCount;
  const bool has_wall = agreement.scan.agreeing[1] + agreement.scan.agreeing[2] > kLeastWall;
  return agreement.inliers >= kLeastInliers &&
         (agreement.weakest_support() > kLeastWall ||
          (has_wall && agreement.mutual_conflict() < detail::kSlightConflict));
}

/// Running averages of one sensor's fit. They follow better fits quickly, and are reset to a worse
/// one only once a search has found no better pose, so that a slow decline is noticed too.
class ExpectedFit {
 public:
  /// Whether a better pose should be looked for nearby. The last look may have missed it, so a fit
  /// that stays poor is looked at again every few scans.
  bool suggests_slide(const Agreement& agreement) const {
    constexpr float kRatio = 1.8F;
    constexpr std::uint64_t kScansBetweenLooks = 3;
    return !slide_odds_ || agreement.slide_odds() > kRatio * *slide_odds_ ||
           (agreement.slide_odds() > detail::kPoorOdds && scans_since_look_ >= kScansBetweenLooks);
  }

  /// Whether one should be looked for in the whole map.
  bool suggests_other_place(const Agreement& agreement) const {
    constexpr float kRatio = 2, kLeastRise = 0.03F, kClearRise = 1.5F;
    const float level = agreement.slide_odds() > detail::kPoorOdds
                            ? kClearRise * conflict_
                            : kRatio * conflict_ + kLeastRise;
    return agreement.conflict() > std::max(level, kClearRise * searched_);
  }

  void follow(const Agreement& agreement) {
    constexpr float kFallRate = 0.1F, kRiseRate = 0.02F;
    const auto follow = [](float& level, float value) {
      level += (value < level ? kFallRate : kRiseRate) * (value - level);
    };
    ++scans_since_look_;
    searched_ *= 1 - kRiseRate;
    follow(conflict_, agreement.conflict());
    if (slide_odds_) follow(*slide_odds_, agreement.slide_odds());
  }

  void accept_nearby(const Agreement& agreement) {
    slide_odds_ = agreement.slide_odds();
    scans_since_look_ = 0;
  }

  void accept_place(const Agreement& agreement) { searched_ = conflict_ = agreement.conflict(); }

 private:
  std::optional<float> slide_odds_;
  std::uint64_t scans_since_look_ = 0;
  float conflict_ = 0.01F;  // Before the first scan, that of a site where nothing has changed.
  float searched_ = 0;      // At the last search. It fades slowly, so a crowd starts few searches.
};

}  // namespace changedet
