// Corrects the first scan of a mapping drive by the scans that follow it. Every scan is fitted to
// those before it, so an error in the first would be built into the whole map.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "changedet/align/icp.hpp"
#include "changedet/lidar/map_writer.hpp"

namespace changedet {

/// A map of one scan.
class TrialMap {
 public:
  TrialMap(const FilteredScan& scan, const Pose& pose, double voxel_size_m,
           const Parallel& parallel)
      : store_(voxel_size_m), writer_(store_, {scan.max_range_m}, parallel), parallel_(parallel) {
    writer_.add(place_scan(scan, pose, voxel_size_m, 0, parallel), 0, 0, nullptr);
  }

  IcpResult fit(const AlignmentSample& sample, const Pose& given) {
    return Icp(sample, writer_.map().surfels(), store_.voxel_size_m(), parallel_)
        .fit(given, given, kFineRounds);
  }

 private:
  MemoryMap store_;
  MapWriter writer_;
  Parallel parallel_;
};

struct InitialScan {
  const FilteredScan& scan;
  Pose given;
};

namespace detail {

/// Estimates the motion within the first sweep. Sweeps with the same skew still nearly fit each
/// other: the skew shows only where they reach a surface at different phases, which constrains one
/// parameter. That is the share of the step to the next pose that each sweep covers.
class SweepShare {
 public:
  /// There must be two scans or more. It borrows its arguments.
  SweepShare(const std::vector<InitialScan>& scans, double voxel_size_m, const Parallel& parallel)
      : scans_(scans), voxel_size_m_(voxel_size_m), parallel_(parallel) {}

  /// No motion if it is under a voxel, as the estimate for a deskewed scan is. None without point
  /// times either, since the sweep's start would be a second unknown.
  SweepMotion first_motion() {
    constexpr int kRounds = 5;                   // Each removes about half of the error.
    constexpr double kHopelessVoxels = 1.0 / 3;  // Below this it cannot converge to a voxel.
    const auto voxels = [&](double share) {
      return norm(motion_of(0, share).shift_m) / voxel_size_m_;
    };
    if (scans_[0].scan.phases.empty() || voxels(1) < 1) return {};
    take_samples();
    double share = improved(0);
    for (int round = 1; round < kRounds && voxels(share) > kHopelessVoxels; ++round)
      share = improved(share);
    return voxels(share) > 1 ? motion_of(0, share) : SweepMotion{};
  }

 private:
  static constexpr int kSectors = 64;

  /// The normal equation of the share alone.
  struct Equation {
    double information = 1e-6, gradient = 0;
  };

  static int sector_of(const Vec3f& point) {
    return static_cast<int>(azimuth_phase(point) * kSectors);
  }

  SweepMotion motion_of(std::size_t i, double share) const {
    const std::size_t from = std::min(i, scans_.size() - 2);
    const Vector6 step = -share * log_between(scans_[from].given, scans_[from + 1].given);
    return {Vec3d{step[0], step[1], step[2]}.cast<float>(),
            Vec3d{step[3], step[4], step[5]}.cast<float>()};
  }

  void take_samples() {
    constexpr std::size_t kPoints = 5000;
    samples_.resize(scans_.size());
    parallel_.for_each(scans_.size(), 1, [&](std::size_t i) {
      samples_[i] = sample_scan(scans_[i].scan, static_cast<float>(voxel_size_m_), kPoints);
    });
    for (const SamplePoint& one : samples_[0].points)
      first_phases_[sector_of(one.point)] = one.phase;
  }

  /// By one step of Gauss-Newton.
  double improved(double share) const {
    FilteredScan first = scans_[0].scan;
    deskew(first, motion_of(0, share), parallel_);
    TrialMap trial(first, scans_[0].given, voxel_size_m_, parallel_);
    Equation sum;
    for (std::size_t i = 1; i < scans_.size(); ++i) {
      AlignmentSample sample = samples_[i];
      const SweepMotion motion = motion_of(i, share);
      for (SamplePoint& one : sample.points) one.point = motion.apply(one.point, one.phase);
      add_scan(sum, i, sample, trial.fit(sample, scans_[i].given));
    }
    return std::clamp(share - sum.gradient / sum.information, 0.0, 1.0);
  }

  /// The scan's pose is eliminated by the Schur complement.
  void add_scan(Equation& sum, std::size_t i, const AlignmentSample& sample,
                const IcpResult& fit) const {
    constexpr float kLongestLag = 0.45F;  // Any more is across the seam, where phases jump.
    const SweepMotion own = motion_of(i, 1), first = motion_of(0, 1);
    const Posef first_from_own =
        (scans_[0].given.inverse() * fit.alignment.map_from_sensor).cast<float>();
    Matrix6 information = Matrix6::Identity() * 1e-3;
    Vector6 coupling = Vector6::Zero(), gradient = Vector6::Zero();
    for (const Residual& residual :
         residuals_of(sample, fit.matches, fit.lattice.to_local(fit.alignment.map_from_sensor), {},
                      fit.lattice.voxel_size_m())) {
      const Vec3f in_first = first_from_own * residual.point;
      const float now = own.time_at(residual.phase),
                  then = first.time_at(first_phases_[sector_of(in_first)]);
      if (std::abs(now - then) > kLongestLag) continue;
      const double slope =
          now * dot(residual.normal, own.velocity_at(residual.point)) -
          then * dot(first_from_own.rotate(residual.normal), first.velocity_at(in_first));
      const Vector6 jacobian =
          stacked(residual.normal.cast<double>(), residual.moment.cast<double>());
      information += residual.weight * jacobian * jacobian.transpose();
      coupling += residual.weight * slope * jacobian;
      gradient += residual.weight * residual.distance * jacobian;
      sum.information += residual.weight * square(slope);
      sum.gradient += residual.weight * residual.distance * slope;
    }
    const Vector6 by_pose = information.llt().solve(coupling);
    sum.information -= by_pose.dot(coupling);
    sum.gradient -= by_pose.dot(gradient);
  }

  const std::vector<InitialScan>& scans_;
  double voxel_size_m_;
  const Parallel& parallel_;
  std::vector<AlignmentSample> samples_;
  std::array<float, kSectors> first_phases_{};
};

}  // namespace detail

/// The first scan's motion, and the pose for which the other scans' corrections have zero mean. The
/// scans are those of one lidar.
inline Alignment align_first_scan(const std::vector<InitialScan>& scans, double voxel_size_m,
                                  const Parallel& parallel) {
  constexpr float kLeastScore = 0.15F;  // A scan with less hardly overlaps the first.
  const Pose& first = scans[0].given;
  TrialMap trial(scans[0].scan, first, voxel_size_m, parallel);
  std::vector<IcpResult> fits(scans.size());
  parallel.for_each(scans.size() - 1, 1, [&](std::size_t n) {
    fits[n + 1] = trial.fit(sample_scan(scans[n + 1].scan, static_cast<float>(voxel_size_m)),
                            scans[n + 1].given);
  });
  detail::Vector6 sum = detail::Vector6::Zero();
  double count = 1;
  for (std::size_t i = 1; i < scans.size(); ++i) {
    if (fits[i].score < kLeastScore) continue;
    sum += detail::log_between(fits[i].alignment.map_from_sensor * scans[i].given.inverse() * first,
                               first);
    count += 1;
  }
  const Pose pose = detail::times_exp(first, -sum / count);
  const SweepMotion motion =
      count > 1 ? detail::SweepShare(scans, voxel_size_m, parallel).first_motion() : SweepMotion{};
  return {pose * motion.step_to(scans[0].scan.stamp_phase).inverse(), motion};
}

}  // namespace changedet
