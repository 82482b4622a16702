// What a localizer is given and what it answers, and the one that trusts the poses.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "changedet/align/icp.hpp"
#include "changedet/core/results.hpp"
#include "changedet/map/local_map.hpp"

namespace changedet {

/// When the whole map is searched for a drive.
enum class SearchScope {
  never,
  over_map,  ///< When a pose is over the map, and fits it badly.
  anywhere,  ///< Also when a drive starts, or jumps, to where there is no map.
};

/// What the fits are for. A pose error in mapping is permanent, so mapping spends more time.
enum class AlignPurpose {
  detection,
  extension,  ///< Adding to the map of an earlier drive.
  mapping,    ///< The map is this drive's own, so the drive starts on it.
};

struct AlignParams {
  double pose_error_m = 2, pose_error_rad = radians(5);
  SearchScope search = SearchScope::anywhere;
  AlignPurpose purpose = AlignPurpose::detection;
};

/// Why a scan is not compared.
enum class Refusal { few_points, off_map, misfit, ambiguous, one_object, elsewhere, other_storey };

constexpr const char* reason_of(Refusal refusal) {
  constexpr const char* kReasons[] = {
      "too few points within range; is the lidar blocked?",
      "the map does not cover this place",
      "the scan does not fit the map at its pose",
      "ambiguous: more than one pose fits the map",
      "ambiguous: either the pose is off or the only object here has moved",
      "ambiguous: either much has changed here or the robot is at a place that looks like it",
      "the scan fits only another height; is this an unmapped storey?"};
  return kReasons[static_cast<int>(refusal)];
}

/// What a localizer asks to have done with the evidence of its latest scans.
enum class Trust {
  settled,      ///< Keep it all.
  provisional,  ///< Keep a checkpoint from before this run of provisional scans.
  revoked,      ///< Restore that checkpoint: the provisional scans were misplaced.
};

struct Localization {
  FrameStatus status = FrameStatus::lost;
  const char* reason = "";  ///< Why it is not `ok`.
  Alignment alignment;      ///< Unless it is `ok`, where odometry puts the scan.
  float noise_m = 0;
  std::shared_ptr<const RangeView> view{};  ///< The scan's rays, unless deskewing will move them.
  PoseFit fit{};
  std::optional<Refusal> refusal{};
  Trust trust = Trust::settled;
  bool is_fitted = false;  ///< To the map. The rest of a merged cloud is then fitted too.

  static Localization refused(Refusal refusal, const Pose& predicted) {
    Localization refused{refusal == Refusal::off_map ? FrameStatus::unmapped : FrameStatus::lost,
                         reason_of(refusal),
                         {predicted}};
    refused.refusal = refusal;
    return refused;
  }
};

/// Sets the pose and the fit of `result`, in the sensor's own frame and at the frame's stamp.
/// `given` is the pose that the localizer was given.
inline void describe_pose(const Localization& found, const FilteredScan& scan, const Pose& given,
                          const AlignParams& params, ScanResult& result) {
  result.map_from_sensor = found.alignment.pose_at(scan.stamp_phase);
  result.fit = found.fit;
  const double moved_m = norm(result.map_from_sensor.translation - given.translation);
  if (found.status == FrameStatus::ok && moved_m > params.pose_error_m) result.moved_m = moved_m;
  if (!scan.sensor_from_points) return;
  result.map_from_sensor = result.map_from_sensor * scan.sensor_from_points->inverse();
  const std::array<double, 12> rows = scan.sensor_from_points->rows();
  detail::Matrix6 turn = detail::Matrix6::Zero();
  turn.topLeftCorner<3, 3>() = turn.bottomRightCorner<3, 3>() =
      Eigen::Map<const Eigen::Matrix<double, 3, 4, Eigen::RowMajor>>(rows.data()).leftCols<3>();
  Eigen::Map<detail::Matrix6> information(result.fit.information.data());
  information = turn * information * turn.transpose();
}

/// The fewest points from which a pose is estimated.
inline constexpr std::size_t kLeastSamplePoints = 20;

/// A scan with a lower share of inliers is off the map.
inline constexpr float kLeastInliers = 0.3F;

/// Trusts the poses, and says only whether the map covers them.
class GivenPoseLocalizer {
 public:
  explicit GivenPoseLocalizer(const AlignParams& = {}) {}

  Localization localize(const FilteredScan& scan, const Pose& pose, LocalMap& map,
                        const Parallel& parallel = {}) {
    const AlignmentSample sample = sample_scan(scan, static_cast<float>(map.voxel_size_m()));
    if (sample.points.size() < kLeastSamplePoints)
      return Localization::refused(Refusal::few_points, pose);
    map.load_around(pose.translation, parallel);
    if (!is_over_map(sample, pose, map)) return Localization::refused(Refusal::off_map, pose);
    was_on_map_ = true;
    const IcpResult fit = Icp(sample, map.surfels(), map.voxel_size_m(), parallel).evaluate({pose});
    return {FrameStatus::ok, "", {pose}, fit.noise_m};
  }

  std::optional<Pose> map_from_drive() const {
    return was_on_map_ ? std::optional(Pose{}) : std::nullopt;
  }

 private:
  static bool is_over_map(const AlignmentSample& sample, const Pose& pose, const LocalMap& map) {
    const IcpRound& widest = kCoarseRounds[0];
    const std::vector<PlaneMatch> near =
        match_planes(sample, widest.points_of(sample), {pose}, map.surfels(),
                     Lattice::near(map.voxel_size_m(), pose.translation), widest.radius);
    const auto over_map = std::count_if(near.begin(), near.end(),
                                        [](const PlaneMatch& match) { return match.weight > 0; });
    return static_cast<float>(over_map) >= kLeastInliers * static_cast<float>(near.size());
  }

  bool was_on_map_ = false;
};

}  // namespace changedet
