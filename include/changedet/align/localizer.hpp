// Puts each scan of a drive on the map. The given pose is a prior with a stated error, and odometry
// is trusted between scans. If the pose fits nowhere, the whole map is searched.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "changedet/align/place_search.hpp"
#include "changedet/core/results.hpp"
#include "changedet/evidence/rays/placed_scan.hpp"

namespace changedet {

struct AlignParams {
  bool enabled = true;
  double pose_error_m = 2, pose_error_rad = radians(5);
  bool search = true;           ///< The whole map, when a pose is over it and does not fit.
  bool search_off_map = true;   ///< Also when a drive starts, or jumps, to where there is no map.
  bool map_is_growing = false;  ///< It is this drive's own, so the drive starts on it.
  bool for_mapping = false;     ///< The fits go into a map, so their precision is worth more time.
};

struct Localization {
  FrameStatus status = FrameStatus::lost;
  const char* reason = "";  ///< Why it is not `ok`.
  Alignment alignment;      ///< Unless it is `ok`, where odometry puts the scan.
  float noise_m = 0;
  std::shared_ptr<const RangeView> view{};  ///< The scan's rays, unless deskewing will move them.
};

namespace reason {
inline constexpr const char* kFewPoints = "too few points within range; is the lidar blocked?";
inline constexpr const char* kOffMap = "the map does not cover this place";
inline constexpr const char* kMisfit = "the scan does not fit the map at its pose";
inline constexpr const char* kAmbiguous = "ambiguous: more than one pose fits the map";
inline constexpr const char* kOneObject =
    "ambiguous: either the pose is off or the only object here has moved";
inline constexpr const char* kOtherStorey =
    "the scan fits only another height; is this an unmapped storey?";
}  // namespace reason

class IcpLocalizer {
 public:
  explicit IcpLocalizer(const AlignParams& params)
      : params_(params), tracking_(params.map_is_growing) {}

  /// Loads the tiles of `map` that it needs, and leaves their surfels as they are.
  Localization localize(const FilteredScan& scan, const Pose& drive_from_sensor, LocalMap& map,
                        const Parallel& parallel = {}) {
    const Pose predicted = map_from_drive_ * drive_from_sensor;
    const Attempt attempt = prepare(scan, predicted, map, parallel);
    if (attempt.sample.points.size() < kLeastPoints)
      return {FrameStatus::lost, reason::kFewPoints, {predicted}};
    if (!params_.enabled) return take_as_given(attempt, drive_from_sensor);
    has_jumped_ |= last_given_ && norm(drive_from_sensor.translation - last_given_->translation) >
                                      scan.max_range_m;
    last_given_ = drive_from_sensor;
    Outcome outcome = locate(attempt, drive_from_sensor);
    is_searching_ = false;
    if (!outcome.fit && should_search(outcome)) {
      if (const auto found = search(scan, drive_from_sensor, map, parallel, outcome))
        outcome = acquire(attempt, *found * drive_from_sensor);
    }
    if (!outcome.fit) {
      tracking_ = params_.map_is_growing;
      return {outcome.status, outcome.reason, {predicted}};
    }
    const IcpResult fit =
        attempt.icp().with_motion(*outcome.fit, outcome.fit->alignment.map_from_sensor);
    was_moving_ = !fit.alignment.motion.is_still();
    follow(drive_from_sensor, fit.alignment.map_from_sensor, outcome.agreement);
    return {FrameStatus::ok, "", fit.alignment, fit.noise_m,
            fit.alignment.motion.is_still() ? attempt.view : nullptr};
  }

  /// Nothing before the first `ok` scan.
  std::optional<Pose> map_from_drive() const {
    return has_fitted_ ? std::optional(map_from_drive_) : std::nullopt;
  }

  /// Tells it where a scan was put in the end.
  void correct(const Pose& drive_from_sensor, const Pose& map_from_sensor) {
    map_from_drive_ = (map_from_sensor * drive_from_sensor.inverse()).orthonormalised();
  }

 private:
  /// One scan, and what it is fitted to.
  struct Attempt {
    LocalMap& map;
    const Parallel& parallel;
    AlignmentSample sample{};
    std::shared_ptr<const RangeView> view{};
    IcpResult tracked{};  ///< From where odometry puts it, if the last scan fitted.

    Icp icp() const { return {sample, map.surfels(), map.voxel_size_m(), parallel}; }
  };

  struct Outcome {
    FrameStatus status = FrameStatus::unmapped;
    const char* reason = reason::kOffMap;
    std::optional<IcpResult> fit{};
    Agreement agreement{};
  };

  static constexpr float kLeastMatched = 0.3F;  // A scan with less of it on the map is off the map.

  static constexpr std::size_t kLeastPoints = 20;

  std::size_t sample_size() const {
    if (params_.for_mapping) return AlignmentSample::kMappingPoints;
    // A motion within the sweep doubles the unknowns.
    return tracking_ && !was_moving_ ? AlignmentSample::kTrackingPoints
                                     : AlignmentSample::kSearchPoints;
  }

  /// The fit needs no rays, so they are sorted meanwhile.
  Attempt prepare(const FilteredScan& scan, const Pose& predicted, LocalMap& map,
                  const Parallel& parallel) const {
    const auto voxel_m = static_cast<float>(map.voxel_size_m());
    Attempt attempt{map, parallel};
    const auto track = [&] {
      attempt.sample = sample_scan(scan, voxel_m, sample_size());
      if (!params_.enabled || !tracking_ || attempt.sample.points.size() < kLeastPoints) return;
      map.load_around(predicted.translation, parallel);
      attempt.tracked = attempt.icp().fit(predicted, predicted, kFineRounds);
      if (rests_on_one_object(attempt.sample, attempt.tracked, predicted))
        attempt.tracked = attempt.icp().evaluate({predicted});
    };
    parallel.all(track,
                 [&] { attempt.view = std::make_shared<RangeView>(view_of(scan, voxel_m)); });
    return attempt;
  }

  /// With odometry from a fit just before, much may have changed. Without, little may.
  Outcome judge(const Attempt& attempt, IcpResult fit, bool follows_a_fit) const {
    constexpr float kNegligible = 0.04F, kMostConflict = 0.25F, kMostConflictAfterFit = 0.4F,
                    kMatchedBesideObject = 0.6F;
    const Agreement agreement =
        measure_agreement(attempt.sample, *attempt.view, fit, attempt.map, attempt.parallel);
    // A scan that barely overlaps the map has few chances to conflict with it, so the bar is
    // higher.
    const float most = follows_a_fit
                           ? kMostConflictAfterFit
                           : std::min(kMostConflict, kMostConflictAfterFit * agreement.matched);
    const bool agrees =
        agreement.structure < most && (follows_a_fit || agreement.worst < 2 * kMostConflict);
    const bool is_explained =
        agreement.conflict < kNegligible ||
        (agreement.is_one_object && (follows_a_fit || agreement.matched > kMatchedBesideObject));
    if (!agrees && !is_explained) return {FrameStatus::lost, reason::kMisfit, {}, agreement};
    if (agreement.matched < kLeastMatched)
      return {FrameStatus::unmapped, reason::kOffMap, {}, agreement};
    return {FrameStatus::ok, "", std::move(fit), agreement};
  }

  Localization take_as_given(const Attempt& attempt, const Pose& pose) {
    attempt.map.load_around(pose.translation, attempt.parallel);
    const Icp icp = attempt.icp();
    const IcpRound& widest = kCoarseRounds[0];
    const std::vector<PlaneMatch> near = match_planes(
        attempt.sample, widest.points_of(attempt.sample), {pose}, attempt.map.surfels(),
        Lattice::near(attempt.map.voxel_size_m(), pose.translation), widest.radius);
    const auto over_map = std::count_if(near.begin(), near.end(),
                                        [](const PlaneMatch& match) { return match.weight > 0; });
    if (static_cast<float>(over_map) < kLeastMatched * static_cast<float>(near.size()))
      return {FrameStatus::unmapped, reason::kOffMap, {pose}};
    has_fitted_ = true;
    return {FrameStatus::ok, "", {pose}, icp.evaluate({pose}).noise_m};
  }

  Outcome locate(const Attempt& attempt, const Pose& given) const {
    const Pose predicted = map_from_drive_ * given;
    constexpr float kSuddenRatio = 1.5F, kSuddenRise = 0.05F;
    Outcome outcome;
    if (tracking_) {
      outcome = judge(attempt, attempt.tracked, true);
      // Conflict that comes at once is more likely a jump in the poses than a change.
      const bool is_sudden =
          outcome.agreement.conflict > kSuddenRatio * last_conflict_ + kSuddenRise;
      if (!is_sudden && (outcome.fit || outcome.status == FrameStatus::unmapped) && !has_jumped_)
        return outcome;
      if (outcome.fit && !params_.map_is_growing)
        outcome = judge(attempt, std::move(*outcome.fit), false);
    }
    // A search in progress gets the time, unless the scan fits close to its pose again.
    if (is_searching_ && !tracking_) {
      if (Outcome close = fit_from(attempt, predicted); !close.fit) return close;
    }
    Outcome other = acquire(attempt, predicted);
    // A correction that was right far back, as for a compass's error, may be wrong here.
    if (!other.fit && !is_same_fit(predicted, given, 2 * attempt.map.voxel_size_m())) {
      if (Outcome as_given = acquire(attempt, given); as_given.fit) other = std::move(as_given);
    }
    return !outcome.fit || (other.fit && is_clearly_better(*other.fit, *outcome.fit)) ? other
                                                                                      : outcome;
  }

  /// From one start, and so blind to rivals.
  Outcome fit_from(const Attempt& attempt, const Pose& prior) const {
    attempt.map.load_around(prior.translation, attempt.parallel);
    return judge(attempt, attempt.icp().fit_coarse_to_fine(prior, prior), false);
  }

  /// Around `prior`, along the sensor's axes and about its z, as far as the stated error goes.
  std::vector<Pose> starts_around(const Pose& prior, double voxel_size_m) const {
    constexpr double kStepOfError = 0.75;  // A start covers somewhat more than its own step.
    constexpr int kMostRings = 3;
    const double step_m =
        std::min(kStepOfError * params_.pose_error_m, kCoarseRounds[0].radius * voxel_size_m);
    std::vector<Pose> starts{prior};
    for (const double sign : {-1, 1}) {
      for (int ring = 1;
           step_m > voxel_size_m && ring <= kMostRings && ring * step_m <= params_.pose_error_m;
           ++ring) {
        for (const Vec3d& axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}})
          starts.push_back(prior * Pose::from_translation(axis * (sign * ring * step_m)));
      }
      starts.push_back(prior * Pose::from_yaw(sign * params_.pose_error_rad));
    }
    return starts;
  }

  bool is_within_error(const Pose& pose, const Pose& prior, double margin,
                       double voxel_size_m) const {
    return norm(pose.translation - prior.translation) <=
               margin * params_.pose_error_m + voxel_size_m &&
           (prior.inverse() * pose).angle_rad() <= margin * params_.pose_error_rad + radians(1);
  }

  /// The distinct fits within the stated error, best first.
  std::vector<IcpResult> fits_around(const Attempt& attempt, const Pose& prior) const {
    constexpr std::size_t kMostRefined = 3;
    constexpr double kMargin = 1.25;
    const double voxel_size_m = attempt.map.voxel_size_m();
    const auto by_score = [](const IcpResult& a, const IcpResult& b) { return a.score > b.score; };
    const std::vector<Pose> starts = starts_around(prior, voxel_size_m);
    std::vector<IcpResult> rough(starts.size()), fits;
    attempt.parallel.for_each(starts.size(), 1, [&](std::size_t i) {
      rough[i] = Icp(attempt.sample, attempt.map.surfels(), voxel_size_m)
                     .fit(starts[i], prior, kCoarseRounds);
    });
    std::stable_sort(rough.begin(), rough.end(), by_score);
    for (std::size_t i = 0; i < rough.size() && fits.size() < kMostRefined; ++i) {
      const Pose& pose = rough[i].alignment.map_from_sensor;
      const auto is_known = [&](const IcpResult& fit) {
        return is_same_fit(fit.alignment.map_from_sensor, pose, voxel_size_m);
      };
      if (!is_within_error(pose, prior, kMargin, voxel_size_m) ||
          std::any_of(fits.begin(), fits.end(), is_known))
        continue;
      IcpResult fit = attempt.icp().fit(pose, prior, kFineRounds);
      if (is_within_error(fit.alignment.map_from_sensor, prior, kMargin, voxel_size_m))
        fits.push_back(std::move(fit));
    }
    if (fits.empty()) fits.push_back(attempt.icp().evaluate({prior}));
    std::stable_sort(fits.begin(), fits.end(), by_score);
    return fits;
  }

  Outcome acquire(const Attempt& attempt, const Pose& prior) const {
    attempt.map.load_around(prior.translation, attempt.parallel);
    const double voxel_size_m = attempt.map.voxel_size_m();
    const std::vector<IcpResult> fits = fits_around(attempt, prior);
    Outcome outcome = judge(attempt, fits[0], false);
    if (!outcome.fit) return outcome;
    if (rests_on_one_object(attempt.sample, fits[0], prior))
      return {FrameStatus::lost, reason::kOneObject};
    for (const IcpResult& rival : fits) {
      const Pose& pose = rival.alignment.map_from_sensor;
      if (is_same_fit(pose, fits[0].alignment.map_from_sensor, voxel_size_m) ||
          is_clearly_better(fits[0], rival))
        continue;
      // Of two equal fits, one that the stated error rules out is no rival.
      if (!is_within_error(pose, prior, 1, voxel_size_m)) continue;
      if (is_within_error(outcome.fit->alignment.map_from_sensor, prior, 1, voxel_size_m))
        return {FrameStatus::lost, reason::kAmbiguous};
      outcome = judge(attempt, rival, false);
      if (!outcome.fit) return outcome;
    }
    return outcome;
  }

  /// A drive that has left the map on unbroken odometry is simply off it.
  bool should_search(const Outcome& outcome) const {
    return params_.search && (outcome.status == FrameStatus::lost ||
                              (params_.search_off_map && (!has_fitted_ || has_jumped_)));
  }

  /// Does one call's share of the search. It may improve the reason of `outcome`.
  std::optional<Pose> search(const FilteredScan& scan, const Pose& given, const LocalMap& map,
                             const Parallel& parallel, Outcome& outcome) {
    const auto voxel_m = static_cast<float>(map.voxel_size_m());
    recent_.add(scan, given, voxel_m);
    if (!search_ && recent_.are_enough())
      search_ = std::make_unique<PlaceSearch>(map.source(), recent_.join(scan, given, voxel_m),
                                              scan.max_range_m);
    if (search_) search_->advance(parallel);
    std::optional<Pose> found;
    is_searching_ = !search_ || !search_->done();
    if (!is_searching_) {
      found = search_->map_from_drive();
      search_verdict_ = search_->is_ambiguous() ? reason::kAmbiguous : nullptr;
      search_.reset();
    }
    if (found && is_above_or_below(*found * given, map_from_drive_ * given, voxel_m)) {
      search_verdict_ = reason::kOtherStorey;
      found.reset();
    }
    if (search_verdict_ != nullptr) outcome.reason = search_verdict_;
    return found;
  }

  /// If all but the height agrees, the poses are in the map's frame, and storeys look alike.
  bool is_above_or_below(const Pose& found, Pose predicted, double voxel_size_m) const {
    const double rise_m =
        found.translation.z - std::exchange(predicted.translation.z, found.translation.z);
    return std::abs(rise_m) > params_.pose_error_m &&
           is_within_error(found, predicted, 1, voxel_size_m);
  }

  void follow(const Pose& given, const Pose& fitted, const Agreement& agreement) {
    has_fitted_ = true;
    last_conflict_ = agreement.conflict;
    correct(given, fitted);
    tracking_ = true;
    has_jumped_ = false;
    recent_.clear();
    search_.reset();
    search_verdict_ = nullptr;
  }

  AlignParams params_;
  Pose map_from_drive_;
  std::optional<Pose> last_given_;
  float last_conflict_ = 0;
  bool tracking_, has_fitted_ = false, has_jumped_ = false, was_moving_ = false;
  bool is_searching_ = false;  // The last scan went to a search that has not ended.
  RecentScans recent_;
  std::unique_ptr<PlaceSearch> search_;
  const char* search_verdict_ = nullptr;
};

/// Trusts the poses, and says only whether the map covers them.
class GivenPoseLocalizer : public IcpLocalizer {
 public:
  explicit GivenPoseLocalizer(const AlignParams&) : IcpLocalizer({false}) {}
};

}  // namespace changedet
