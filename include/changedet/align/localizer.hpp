// Puts each scan of a drive on the map. The given pose is a prior with a stated error, and odometry
// is trusted between scans. When the fit worsens, a better pose is looked for: nearby, and then in
// the whole map. A scan is compared only at a pose that has no rival.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "changedet/align/place_search.hpp"
#include "changedet/align/provisional.hpp"
#include "changedet/evidence/rays/placed_scan.hpp"

namespace changedet {

class IcpLocalizer {
 public:
  explicit IcpLocalizer(const AlignParams& params) : params_(params) {}

  /// Loads the tiles of `map` that it needs, and leaves their surfels as they are.
  Localization localize(const FilteredScan& scan, const Pose& drive_from_sensor, LocalMap& map,
                        const Parallel& parallel = {}) {
    const Frame frame = prepare(scan, drive_from_sensor, map, parallel);
    Localization found = frame.sample.points.size() < kLeastSamplePoints
                             ? Localization::refused(Refusal::few_points, frame.predicted)
                         : scan.merged ? place_cloud(frame, search_in(map, frame))
                                       : place(frame, search_in(map, frame));
    found.trust = provisional_.take_trust();
    return found;
  }

  /// Nothing before the first `ok` scan.
  std::optional<Pose> map_from_drive() const { return map_from_drive_; }

  /// Sets the final pose of a sweep's middle, from which the next pose is predicted.
  void correct(const Pose& drive_from_sensor, const Pose& map_from_sensor) {
    correction_ = (map_from_sensor * drive_from_sensor.inverse()).orthonormalised();
  }

 private:
  struct Frame {
    const FilteredScan& scan;
    const MapSource& source;
    const Parallel& parallel;
    Pose given, predicted;
    AlignmentSample sample{};
    std::shared_ptr<const RangeView> view{};
  };

  struct Lidar {
    ExpectedFit expected;
    bool has_fit = false;  ///< Its last scan was localized.
  };

  /// A competing pose hypothesis elsewhere in the map.
  struct Rival {
    Pose map_from_drive;
    LocalMap map;
    bool has_led = false;  ///< It has fitted a scan clearly better.
  };

  Localization place(const Frame& frame, const NearbySearch& nearby) {
    has_jumped_ |= last_given_ && norm(frame.given.translation - last_given_->translation) >
                                      frame.scan.max_range_m;
    last_given_ = frame.given;

    const bool was_tracking = is_tracking();
    TestedPose tested = was_tracking ? track(frame, nearby) : acquire(frame, nearby);
    constexpr double kSlipOfError = 0.5;
    has_slipped_ = was_tracking && !tested.refusal &&
                   !nearby.is_within_error(tested.best.pose(), frame.predicted, kSlipOfError);
    if (tested.refusal) tested = relocate(frame, nearby, std::move(tested));
    lidars_[frame.scan.lidar].has_fit = !tested.refusal;
    if (tested.refusal) return refuse(frame, tested);

    const bool is_doubted = expected(frame).suggests_other_place(tested.best.agreement);
    tested = check_place(frame, nearby, std::move(tested.best), is_doubted);
    review_provisional(frame, nearby, tested, is_doubted);
    correct(frame.given, tested.best.pose());
    return tested.refusal ? refuse(frame, tested) : accept(frame, nearby, std::move(tested.best));
  }

  /// A merged cloud is a single frame, so its search runs to completion. The given pose is kept
  /// unless it is refused, or the search finds a clearly better one.
  Localization place_cloud(const Frame& frame, const NearbySearch& nearby) {
    constexpr float kSureInliers = 0.9F;
    TestedPose tested = choose_near_either(frame, nearby);
    const Agreement& agreement = tested.best.agreement;
    const bool is_doubted = !map_from_drive_ && (agreement.inliers < kSureInliers ||
                                                 expected(frame).suggests_other_place(agreement));
    const bool has_left_map = map_from_drive_ && tested.refusal == Refusal::off_map;
    if (params_.search != SearchScope::never && !has_left_map && (tested.refusal || is_doubted))
      tested = search_for_cloud(frame, nearby, std::move(tested));
    return tested.refusal ? refuse(frame, tested) : accept(frame, nearby, std::move(tested.best));
  }

  static TestedPose search_for_cloud(const Frame& frame, const NearbySearch& nearby,
                                     TestedPose here) {
    PlaceSearch search(frame.source, query_of_cloud(frame.scan, frame.given),
                       frame.scan.max_range_m);
    search.finish(frame.parallel);
    const std::optional<Pose> found = search.best_map_from_drive();
    if (!found) return here;
    TestedPose there(nearby.fit_from(*found * frame.given), Prior::searched);
    if (there.refusal || (!here.refusal && !is_clearly_better(there.best, here.best))) return here;
    if (search.is_ambiguous()) there.refusal = Refusal::ambiguous;
    return there;
  }

  ExpectedFit& expected(const Frame& frame) { return lidars_[frame.scan.lidar].expected; }

  /// One lidar's fit places the others too.
  bool is_tracking(std::optional<std::uint32_t> without_lidar = {}) const {
    return params_.purpose == AlignPurpose::mapping ||
           std::any_of(lidars_.begin(), lidars_.end(), [&](const auto& entry) {
             return entry.second.has_fit && entry.first != without_lidar;
           });
  }

  std::size_t sample_size() const {
    if (params_.purpose != AlignPurpose::detection) return AlignmentSample::kMappingPoints;
    // A motion within the sweep doubles the unknowns.
    return is_tracking() && !was_moving_ ? AlignmentSample::kTrackingPoints
                                         : AlignmentSample::kSearchPoints;
  }

  Frame prepare(const FilteredScan& scan, const Pose& given, const LocalMap& map,
                const Parallel& parallel) const {
    const auto voxel_m = static_cast<float>(map.voxel_size_m());
    Frame frame{scan, map.source(), parallel, given, correction_ * given};
    if (scan.merged) {
      frame.sample = sample_scan(scan, voxel_m, AlignmentSample::kMappingPoints);
      frame.view = std::make_shared<RangeView>();
      return frame;
    }
    parallel.all([&] { frame.sample = sample_scan(scan, voxel_m, sample_size()); },
                 [&] { frame.view = std::make_shared<RangeView>(view_of(scan, voxel_m)); });
    mark_porous(frame.sample, *frame.view, voxel_m);
    return frame;
  }

  NearbySearch search_in(LocalMap& map, const Frame& frame) const {
    return {frame.sample, *frame.view, map, params_, frame.parallel};
  }

  /// Follows the odometry, unless the fit is worse than expected and a pose nearby is better.
  TestedPose track(const Frame& frame, const NearbySearch& nearby) {
    TestedPose tracked(nearby.track(frame.predicted), Prior::odometry);
    // Odometry that was far off at the last scan excuses no more conflict than a given pose does.
    if (has_slipped_ && test_pose(tracked.best.agreement, Prior::given) == Refusal::misfit)
      tracked.refusal = Refusal::misfit;
    const bool is_suspect = tracked.refusal
                                ? tracked.refusal == Refusal::misfit
                                : expected(frame).suggests_slide(tracked.best.agreement);
    if (!is_suspect && !has_jumped_) return tracked;
    TestedPose other = choose_near_either(frame, nearby);
    const bool is_better = (!other.refusal || other.refusal == Refusal::ambiguous) &&
                           outdoes(other.best, tracked.best);
    const bool gives_way =
        tracked.refusal == Refusal::misfit || (tracked.refusal && !other.refusal);
    TestedPose& chosen = gives_way || is_better ? other : tracked;
    if (!chosen.refusal) expected(frame).accept_nearby(chosen.best.agreement);
    return std::move(chosen);
  }

  /// For a scan whose predecessor was not localized.
  TestedPose acquire(const Frame& frame, const NearbySearch& nearby) {
    // A search of the whole map covers what lies nearby too, so only the pose itself is tried.
    if (search_.is_running() || search_.is_resting()) {
      TestedPose close(nearby.fit_from(frame.predicted), Prior::given);
      if (close.refusal) return close;
    }
    TestedPose tested = choose_near_either(frame, nearby);
    if (!tested.refusal) expected(frame).accept_nearby(tested.best.agreement);
    return tested;
  }

  /// A correction that was right far back, as for a compass's error, may be wrong here. So the
  /// given pose is tried after the predicted one.
  static TestedPose choose_near_either(const Frame& frame, const NearbySearch& nearby) {
    TestedPose tested = nearby.choose_near(frame.predicted);
    if (!tested.refusal || is_same_fit(frame.predicted, frame.given, 2 * nearby.voxel_size_m()))
      return tested;
    TestedPose as_given = nearby.choose_near(frame.given);
    return std::move(as_given.refusal ? tested : as_given);
  }

  /// Searches the whole map for a scan that fits nowhere near its pose. A drive that has left the
  /// map on unbroken odometry is simply off it.
  TestedPose relocate(const Frame& frame, const NearbySearch& nearby, TestedPose refused) {
    const bool may_be_anywhere =
        params_.search == SearchScope::anywhere && (!map_from_drive_ || has_jumped_);
    if (params_.search == SearchScope::never || is_tracking(frame.scan.lidar) ||
        (refused.refusal == Refusal::off_map && !may_be_anywhere))
      return refused;
    is_checking_ = false;
    search_.add(frame.scan, frame.given, frame.source);
    // A single outlying pose does not start a search.
    if (const auto done = search_.is_ready(map_from_drive_ ? 2 : 1) ? advance(frame) : nullptr) {
      search_refusal_ = done->is_ambiguous() ? std::optional(Refusal::ambiguous) : std::nullopt;
      if (const std::optional<Pose> found = done->map_from_drive()) {
        search_refusal_ = object_to(*found * frame.given, refused.best, frame, nearby);
        if (!search_refusal_) return settle_at(*found * frame.given, frame, nearby);
      }
    }
    if (search_refusal_) refused.refusal = search_refusal_;
    return refused;
  }

  std::unique_ptr<PlaceSearch> advance(const Frame& frame, bool may_wait = false) {
    return search_.advance(frame.scan, frame.given, frame.source, frame.parallel, may_wait);
  }

  /// For a pose that a search of the whole map has given.
  TestedPose settle_at(const Pose& found, const Frame& frame, const NearbySearch& nearby) {
    TestedPose tested = nearby.choose_near(found);
    if (tested.refusal) return tested;
    expected(frame).accept_nearby(tested.best.agreement);
    expected(frame).accept_place(tested.best.agreement);
    return tested;
  }

  /// The reason, if any, not to move the drive from `here` to the pose that a search found.
  std::optional<Refusal> object_to(const Pose& found, const Hypothesis& here, const Frame& frame,
                                   const NearbySearch& nearby) const {
    // If all but the height agrees, the poses are in the map's frame, and storeys look alike.
    Pose level = frame.predicted;
    const double rise_m =
        found.translation.z - std::exchange(level.translation.z, found.translation.z);
    if (std::abs(rise_m) > params_.pose_error_m && nearby.is_within_error(found, level))
      return Refusal::other_storey;
    if (is_rival(here.agreement) && !nearby.is_same_place(found, here.pose()))
      return Refusal::elsewhere;
    return std::nullopt;
  }

  /// For a fit that passed the pose test. If it is worse than expected, either much has changed or
  /// the robot is somewhere else, as after a lift ride. It is refused while it has a rival.
  TestedPose check_place(const Frame& frame, const NearbySearch& nearby, Hypothesis here,
                         bool is_doubted) {
    if (!is_checking_) search_ = {};
    search_refusal_.reset();
    if (params_.search != SearchScope::never && !rival_ && (is_doubted || is_checking_))
      look_for_rival(frame, here);
    const std::optional<Pose> rival = rival_ ? follow(*rival_, frame, here) : std::nullopt;
    if (rival && !nearby.is_same_place(*rival, here.pose()))
      return {std::move(here), Refusal::elsewhere};
    rival_.reset();
    if (rival) return settle_at(*rival, frame, nearby);
    if (is_doubted && !is_checking_) expected(frame).accept_place(here.agreement);
    expected(frame).follow(here.agreement);
    return {std::move(here), std::nullopt};
  }

  void look_for_rival(const Frame& frame, const Hypothesis& here) {
    if (!search_.is_running()) search_.add(frame.scan, frame.given, frame.source);
    // A drive that has been placed, and still fits but for a little, is most likely where it seems.
    const bool may_wait =
        map_from_drive_ && here.agreement.greater_conflict() < detail::kSlightConflict;
    const std::unique_ptr<PlaceSearch> done = advance(frame, may_wait);
    is_checking_ = done == nullptr;
    if (is_checking_) return;
    search_ = {};
    const std::optional<Pose> found = done->best_map_from_drive();
    if (found && !is_same_fit(*found * frame.given, here.pose(), frame.source.voxel_size_m()))
      rival_ = Rival{*found, LocalMap(frame.source, frame.scan.max_range_m)};
  }

  /// The rival's pose for this scan. A rival counts once it has fitted better than `here`, and
  /// until it fits worse or fails the pose test.
  std::optional<Pose> follow(Rival& rival, const Frame& frame, const Hypothesis& here) const {
    const Pose predicted = rival.map_from_drive * frame.given;
    rival.map.unload(rival.map.left_behind(predicted.translation, true));
    const TestedPose there(search_in(rival.map, frame).fit_from(predicted), Prior::nearby);
    rival.map_from_drive = (there.best.pose() * frame.given.inverse()).orthonormalised();
    rival.has_led |= outdoes(there.best, here);
    const bool stands = rival.has_led && !there.refusal && !outdoes(here, there.best) &&
                        !is_same_fit(there.best.pose(), here.pose(), frame.source.voxel_size_m());
    return stands ? std::optional(there.best.pose()) : std::nullopt;
  }

  /// Scans are provisional for a while from when the fit worsens. They are revoked if a rival turns
  /// up, or if the correction jumps and they fit better with the new one.
  void review_provisional(const Frame& frame, const NearbySearch& nearby, const TestedPose& tested,
                          bool is_doubted) {
    const Pose& here = tested.best.pose();
    if (tested.refusal || (!is_same_fit(here, frame.predicted, nearby.voxel_size_m()) &&
                           provisional_.fit_better_with(here * frame.given.inverse(), nearby))) {
      provisional_.revoke();
    } else if (provisional_.are_overdue() && !is_checking_) {
      provisional_.settle();
    } else if (is_doubted || !provisional_.empty()) {
      provisional_.add({frame.sample, frame.view, frame.given, tested.best});
    }
  }

  static Localization refuse(const Frame& frame, const TestedPose& tested) {
    Localization found =
        Localization::refused(tested.refusal.value_or(Refusal::misfit), frame.predicted);
    found.fit = tested.best.numbers();
    return found;
  }

  Localization accept(const Frame& frame, const NearbySearch& nearby, Hypothesis best) {
    const Pose rigid = best.pose();
    best.fit = nearby.icp().with_motion(std::move(best.fit), rigid);
    const Alignment& alignment = best.fit.alignment;
    was_moving_ = !alignment.motion.is_still();
    has_jumped_ = false;
    correct(frame.given, best.pose());
    map_from_drive_ =
        (alignment.pose_at(frame.scan.stamp_phase) * frame.given.inverse()).orthonormalised();
    Localization found{
        FrameStatus::ok, "", alignment, best.fit.noise_m, was_moving_ ? nullptr : frame.view,
        best.numbers()};
    found.is_fitted = true;
    return found;
  }

  AlignParams params_;
  Pose correction_;  // From a given pose to the middle of its sweep on the map.
  std::optional<Pose> map_from_drive_, last_given_;
  std::map<std::uint32_t, Lidar> lidars_;
  bool has_jumped_ = false, has_slipped_ = false, was_moving_ = false;
  DriveSearch search_;
  std::optional<Refusal> search_refusal_;  // Why the last search gave no pose.
  bool is_checking_ = false;               // The search is for a rival to a fit.
  std::optional<Rival> rival_;
  ProvisionalScans provisional_;
};

}  // namespace changedet
