// Robust point-to-plane ICP. A pose is corrected only along what the scene constrains, and the
// motion within the sweep is estimated with it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "changedet/align/normal_equations.hpp"

namespace changedet {

/// One round of matching, and the steps that follow it. Lengths are in voxels.
struct IcpRound {
  int radius;
  float scale;  ///< Of the robust kernel, which keeps changes from biasing the fit.
  float share;  ///< Of the sample that is matched.

  std::size_t points_of(const AlignmentSample& sample) const {
    constexpr std::size_t kLeastPoints = 200;
    return std::max(static_cast<std::size_t>(share * static_cast<float>(sample.points.size())),
                    kLeastPoints);
  }
};

/// From up to eight voxels off, to within about one.
inline constexpr IcpRound kCoarseRounds[] = {{8, 5, 0.27F}, {8, 4, 0.27F},    {8, 3, 0.27F},
                                             {4, 2, 0.27F}, {4, 1.5F, 0.27F}, {2, 1, 0.27F}};
/// From two or three voxels off.
inline constexpr IcpRound kFineRounds[] = {{4, 2, 0.25F}, {2, 1, 0.45F}, {1, 0.45F, 1}};
inline constexpr IcpRound kSweepRounds[] = {{4, 1.5F, 0.67F}, {2, 0.7F, 1}, {1, 0.4F, 1}};

/// How far a change of pose moves a typical point of a scan.
inline double displacement_m(const Pose& a, const Pose& b, double voxel_size_m) {
  const detail::Vector6 step = detail::log_between(a, b);
  return std::hypot(step.head<3>().norm(),
                    detail::kLeverVoxels * voxel_size_m * step.tail<3>().norm());
}

/// Whether a motion moves a typical point far enough to need deskewing.
inline bool is_noticeable(const SweepMotion& motion, float voxel_m) {
  constexpr double kLeastVoxels = 0.3;
  return std::hypot(norm(motion.shift_m) / voxel_m, norm(motion.turn_rad) * detail::kLeverVoxels) >
         kLeastVoxels;
}

/// An alignment, and how well the scan then lies on the map.
struct IcpResult {
  Alignment alignment;
  std::vector<PlaneMatch> matches;
  Lattice lattice;               ///< Of the matches.
  std::vector<float> distances;  ///< From each point to its plane; huge if it has none.
  float score = 0;    ///< The share of the points on planes, less those that went through.
  float noise_m = 0;  ///< Their robust spread about flat ones.
  std::array<double, 36> information{};  ///< As `PoseFit` has it.

  const Pose& pose() const { return alignment.map_from_sensor; }
  Posef local_pose() const { return lattice.to_local(pose()); }
};

class Icp {
 public:
  /// It borrows the sample and the map.
  Icp(const AlignmentSample& sample, const SurfelGrid& map, double voxel_size_m,
      Parallel parallel = {})
      : sample_(sample),
        map_(map),
        voxel_size_m_(voxel_size_m),
        voxel_m_(static_cast<float>(voxel_size_m)),
        parallel_(std::move(parallel)) {}

  /// Unconstrained directions converge to `prior`, wherever `start` is.
  IcpResult fit(const Pose& start, const Pose& prior, Span<const IcpRound> rounds) const {
    return run({start}, prior, rounds, false);
  }

  /// The coarse rounds, and then the fine ones.
  IcpResult fit_coarse_to_fine(const Pose& start, const Pose& prior) const {
    return fit(fit(start, prior, kCoarseRounds).alignment.map_from_sensor, prior, kFineRounds);
  }

  /// Also estimates the motion within the sweep, and keeps it only if the fit clearly improves, so
  /// that a scan that is already deskewed is unchanged.
  IcpResult with_motion(IcpResult rigid, const Pose& prior) const {
    constexpr float kLeastGain = 0.01F;  // Of the score.
    if (!sample_.has_sweep()) return rigid;
    const SweepMotion hint = equations(rigid.alignment, prior, rigid.matches, rigid.lattice, 1)
                                 .solve_with_motion(known_seam())
                                 .motion;
    if (!is_noticeable(hint, voxel_m_)) return rigid;
    IcpResult swept = run(rigid.alignment, prior, kSweepRounds, true);
    return swept.score > rigid.score + kLeastGain ? std::move(swept) : std::move(rigid);
  }

  /// Scores an alignment without optimising it.
  IcpResult evaluate(const Alignment& alignment) const {
    const Lattice lattice = Lattice::near(voxel_size_m_, alignment.map_from_sensor.translation);
    std::vector<PlaneMatch> matches =
        match_planes(sample_, sample_.points.size(), alignment, map_, lattice, 1, parallel_);
    const detail::Matrix6 information =
        equations(alignment, alignment.map_from_sensor, matches, lattice, kScoreScale).of_points();
    return judge(alignment, std::move(matches), lattice, information);
  }

 private:
  static constexpr float kScoreScale = 0.5F;  // In voxels.

  detail::SweepEquations equations(const Alignment& at, const Pose& prior,
                                   Span<const PlaneMatch> matches, const Lattice& lattice,
                                   float scale) const {
    return {detail::residuals_of(sample_, matches, lattice.to_local(at.map_from_sensor), at.motion,
                                 scale * voxel_m_),
            at.motion, detail::log_between(at.map_from_sensor, prior), voxel_m_};
  }

  std::optional<float> known_seam() const {
    return sample_.timed ? std::optional(0.0F) : std::nullopt;
  }

  /// How far the points at the sweep's start or middle moved.
  double step_m(const Alignment& from, const Alignment& to) const {
    return std::max(displacement_m(from.map_from_sensor, to.map_from_sensor, voxel_size_m_),
                    displacement_m(from.pose_at(0), to.pose_at(0), voxel_size_m_));
  }

  /// A round that moved the scan by much of its scale has not converged, and is repeated.
  IcpResult run(Alignment at, const Pose& prior, Span<const IcpRound> rounds, bool moving) const {
    constexpr int kStepsEachRound = 2, kMostRepeats = 4;
    const Lattice lattice = Lattice::near(voxel_size_m_, at.map_from_sensor.translation);
    std::vector<PlaneMatch> matches;
    detail::Matrix6 information = detail::Matrix6::Zero();
    int repeats = 0;
    for (std::size_t i = 0; i < rounds.size();) {
      const Alignment before = at;
      matches = match_planes(sample_, rounds[i].points_of(sample_), at, map_, lattice,
                             rounds[i].radius, parallel_);
      for (int step = 0; step < kStepsEachRound; ++step) {
        const detail::SweepEquations system =
            equations(at, prior, matches, lattice, rounds[i].scale);
        information = system.of_points();
        const std::optional<float> seam = step == 0 ? known_seam() : at.motion.seam;
        const auto solution = moving ? system.solve_with_motion(seam) : system.solve_rigid();
        if (solution.step.allFinite())
          at = {detail::times_exp(at.map_from_sensor, solution.step), solution.motion};
      }
      constexpr double kConverged = 1.0 / 3;
      const bool has_converged = step_m(before, at) < kConverged * rounds[i].scale * voxel_size_m_;
      if (has_converged || ++repeats > kMostRepeats) ++i;
    }
    return judge(at, std::move(matches), lattice, information);
  }

  IcpResult judge(const Alignment& at, std::vector<PlaneMatch> matches, const Lattice& lattice,
                  const detail::Matrix6& unit_information) const {
    constexpr float kMedianToSigma = 1.4826F;
    IcpResult result{at, std::move(matches), lattice, {}, 0, 0};
    const Posef pose = lattice.to_local(at.map_from_sensor);
    std::vector<float> flat;
    for (std::size_t i = 0; i < result.matches.size(); ++i) {
      const PlaneMatch& match = result.matches[i];
      const Vec3f point = pose * at.motion.apply(sample_.points[i].point, sample_.points[i].phase);
      const float distance = match.weight == 0 ? Boxf::kHuge : std::abs(match.distance(point));
      result.distances.push_back(distance);
      if (distance > voxel_m_) {
        result.score -= static_cast<float>(went_through(match, pose.translation, point));
        continue;
      }
      result.score += detail::weight_of(sample_.points[i], match) *
                      detail::geman_mcclure(distance, kScoreScale * voxel_m_);
      if (match.weight == 1) flat.push_back(distance);
    }
    result.score /= static_cast<float>(std::max<std::size_t>(result.matches.size(), 1));
    const auto median = flat.begin() + static_cast<std::ptrdiff_t>(flat.size() / 2);
    std::nth_element(flat.begin(), median, flat.end());
    constexpr float kAssumedNoiseVoxels = 0.25F;
    result.noise_m = flat.empty() ? kAssumedNoiseVoxels * voxel_m_ : kMedianToSigma * *median;
    Eigen::Map<detail::Matrix6>(result.information.data()) =
        unit_information / square(std::max(result.noise_m, kLeastSpreadVoxels * voxel_m_));
    return result;
  }

  bool went_through(const PlaneMatch& match, const Vec3f& sensor, const Vec3f& point) const {
    return sample_.has_viewpoint && match.weight == 1 &&
           match.distance(sensor) * match.distance(point) < 0;
  }

  const AlignmentSample& sample_;
  const SurfelGrid& map_;
  double voxel_size_m_;
  float voxel_m_;
  Parallel parallel_;
};

}  // namespace changedet
