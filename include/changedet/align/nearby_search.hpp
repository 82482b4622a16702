// Fits one scan near a prior pose, from as many starts as the prior's stated error calls for.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/align/pose_test.hpp"
#include "changedet/align/rivals.hpp"

namespace changedet {

struct TestedPose {
  Hypothesis best;
  std::optional<Refusal> refusal;

  TestedPose(Hypothesis hypothesis, std::optional<Refusal> why)
      : best(std::move(hypothesis)), refusal(why) {}
  TestedPose(Hypothesis hypothesis, Prior prior)
      : best(std::move(hypothesis)), refusal(test_pose(best.agreement, prior)) {}
};

/// It borrows its arguments, and loads the tiles of the map that it needs.
class NearbySearch {
 public:
  NearbySearch(const AlignmentSample& sample, const RangeView& view, LocalMap& map,
               const AlignParams& params, const Parallel& parallel)
      : sample_(sample), view_(view), map_(map), params_(params), parallel_(parallel) {}

  double voxel_size_m() const { return map_.voxel_size_m(); }
  Icp icp() const { return {sample_, map_.surfels(), voxel_size_m(), parallel_}; }

  /// The same search for another scan.
  NearbySearch for_scan(const AlignmentSample& sample, const RangeView& view) const {
    return {sample, view, map_, params_, parallel_};
  }

  /// From a prior that is a few voxels off at most. The prior is kept if only one object supports
  /// the correction, or if the correction adds conflicts along with overlap.
  Hypothesis track(const Pose& prior) const {
    map_.load_around(prior.translation, parallel_);
    Hypothesis fitted = measured(icp().fit(prior, prior, kFineRounds));
    // Small corrections are tested too: at the map's fringe, what it lacks pulls at every scan.
    constexpr double kShareOfTolerance = 0.25;  // Of two voxels.
    if (is_same_fit(fitted.pose(), prior, kShareOfTolerance * voxel_size_m()) &&
        test_pose(fitted.agreement, Prior::odometry) != Refusal::misfit)
      return fitted;
    Hypothesis unmoved = measured(icp().evaluate({prior}));
    const bool stands =
        has_fewer_conflicts(unmoved, fitted) || rests_on_one_object(sample_, fitted.fit, prior);
    return std::move(stands ? unmoved : fitted);
  }

  /// From a single start, so it detects no ambiguity.
  Hypothesis fit_from(const Pose& prior) const {
    map_.load_around(prior.translation, parallel_);
    return measured(icp().fit_coarse_to_fine(prior, prior));
  }

  /// The best fit within the stated error of `prior`, which is refused if it has a rival there.
  TestedPose choose_near(const Pose& prior) const {
    const auto test = [&](const Hypothesis& hypothesis) {
      const bool is_as_given = is_same_fit(hypothesis.pose(), prior, voxel_size_m());
      return TestedPose(hypothesis, is_as_given ? Prior::given : Prior::nearby);
    };
    const std::vector<Hypothesis> fits = fits_around(prior);
    TestedPose tested = test(fits[0]);
    if (!tested.refusal && rests_on_one_object(sample_, fits[0].fit, prior))
      tested.refusal = Refusal::one_object;
    for (const Hypothesis& rival : fits) {
      // Of two equal fits, one that the stated error rules out is no rival.
      if (tested.refusal || is_same_fit(rival.pose(), fits[0].pose(), voxel_size_m()) ||
          is_clearly_better(fits[0], rival) || !is_within_error(rival.pose(), prior))
        continue;
      if (!is_within_error(tested.best.pose(), prior) || outdoes(rival, tested.best)) {
        tested = test(rival);
      } else {
        tested.refusal = Refusal::ambiguous;
      }
    }
    return tested;
  }

  /// `margin` scales the stated error.
  bool is_within_error(const Pose& pose, const Pose& prior, double margin = 1) const {
    return norm(pose.translation - prior.translation) <=
               margin * params_.pose_error_m + voxel_size_m() &&
           (prior.inverse() * pose).angle_rad() <= margin * params_.pose_error_rad + radians(1);
  }

  /// Whether one pose may be the other after a slide, and is not in another bay or storey.
  bool is_same_place(const Pose& a, const Pose& b) const {
    constexpr double kSlideMargin = 2;
    return is_within_error(a, b, kSlideMargin) &&
           std::abs(a.translation.z - b.translation.z) < params_.pose_error_m;
  }

 private:
  Hypothesis measured(IcpResult fit) const {
    const Agreement agreement = measure_agreement(sample_, view_, fit, map_, parallel_);
    return {std::move(fit), agreement};
  }

  /// The distinct fits within the stated error, best first. There is at least one.
  std::vector<Hypothesis> fits_around(const Pose& prior) const {
    constexpr std::size_t kMostRefined = 3;
    constexpr double kMargin = 1.25;
    map_.load_around(prior.translation, parallel_);
    std::vector<Hypothesis> found;
    for (const IcpResult& rough : rough_fits(prior)) {
      const auto is_known = [&](const Hypothesis& other) {
        return is_same_fit(other.pose(), rough.pose(), voxel_size_m());
      };
      if (found.size() == kMostRefined || !is_within_error(rough.pose(), prior, kMargin) ||
          std::any_of(found.begin(), found.end(), is_known))
        continue;
      IcpResult fit = icp().fit(rough.pose(), prior, kFineRounds);
      if (is_within_error(fit.pose(), prior, kMargin)) found.push_back(measured(std::move(fit)));
    }
    if (found.empty()) found.push_back(measured(icp().evaluate({prior})));
    std::stable_sort(found.begin(), found.end(), [](const Hypothesis& a, const Hypothesis& b) {
      return a.fit.score > b.fit.score;
    });
    return found;
  }

  /// Around `prior`, along the sensor's axes and about its z, as far as the stated error goes.
  std::vector<Pose> starts_around(const Pose& prior) const {
    constexpr double kStepOfError = 0.75;  // A start covers somewhat more than its own step.
    constexpr int kMostRings = 3;
    // A 2D scan has few features, such as door posts, so ICP's basin of convergence is smaller.
    const double step_m =
        std::min(kStepOfError * params_.pose_error_m, kCoarseRounds[0].radius * voxel_size_m()) /
        (sample_.planar ? kMostRings : 1);
    std::vector<Vec3d> axes{{1, 0, 0}, {0, 1, 0}};
    if (!sample_.planar) axes.push_back({0, 0, 1});
    std::vector<Pose> starts{prior};
    for (const double sign : {-1, 1}) {
      for (int ring = 1;
           step_m > voxel_size_m() && ring <= kMostRings && ring * step_m <= params_.pose_error_m;
           ++ring) {
        for (const Vec3d& axis : axes)
          starts.push_back(prior * Pose::from_translation(axis * (sign * ring * step_m)));
      }
      starts.push_back(prior * Pose::from_yaw(sign * params_.pose_error_rad));
    }
    return starts;
  }

  /// Best first.
  std::vector<IcpResult> rough_fits(const Pose& prior) const {
    const std::vector<Pose> starts = starts_around(prior);
    const Span<const IcpRound> rounds =
        sample_.planar ? Span<const IcpRound>(kFineRounds) : Span<const IcpRound>(kCoarseRounds);
    std::vector<IcpResult> rough(starts.size());
    parallel_.for_each(starts.size(), 1, [&](std::size_t i) {
      rough[i] = Icp(sample_, map_.surfels(), voxel_size_m()).fit(starts[i], prior, rounds);
    });
    std::stable_sort(rough.begin(), rough.end(),
                     [](const IcpResult& a, const IcpResult& b) { return a.score > b.score; });
    return rough;
  }

  const AlignmentSample& sample_;
  const RangeView& view_;
  LocalMap& map_;
  const AlignParams& params_;
  const Parallel& parallel_;
};

}  // namespace changedet
