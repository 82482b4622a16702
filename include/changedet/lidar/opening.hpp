// Every scan of a mapping drive is fitted to those before it, so an error in the first would be
// built into the whole map. The scans that follow it show what that error is.
#pragma once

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
      : store_(voxel_size_m), writer_(store_, scan.max_range_m, parallel), parallel_(parallel) {
    writer_.add(place_scan(scan, pose, voxel_size_m, 0, parallel), 0, nullptr);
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

/// The motion within a sweep, if two scans share it. It shows because they reach each surface at
/// different moments of their sweeps. `fit` is that of `later` to a map of `first`, at
/// `first_pose`.
inline SweepMotion shared_motion(const AlignmentSample& first, const Pose& first_pose,
                                 const AlignmentSample& later, const IcpResult& fit) {
  constexpr float kBoldness = 25;  // The moments differ little, so the usual prior would halve it.
  constexpr int kSectors = 64, kSeams = 8;
  const auto sector_of = [](const Vec3f& point) {
    return static_cast<int>(azimuth_phase(point) * kSectors);
  };
  std::array<float, kSectors> phases{};
  for (const SamplePoint& one : first.points) phases[sector_of(one.point)] = one.phase;
  const Posef first_from_later =
      (first_pose.inverse() * fit.alignment.map_from_sensor).cast<float>();
  const float voxel_m = fit.lattice.voxel_size_m();

  detail::SweepEquations::Solution best{};
  for (int seam = 0; seam < (later.timed ? 1 : kSeams); ++seam) {
    const SweepMotion clock{{}, {}, static_cast<float>(seam) / kSeams};
    // Each point's phase becomes half the difference of its two moments, so twice the motion is
    // found.
    AlignmentSample lagged = later;
    for (SamplePoint& one : lagged.points)
      one.phase = (1 + clock.time_at(one.phase) -
                   clock.time_at(phases[sector_of(first_from_later * one.point)])) /
                  2;
    auto pulls = detail::pulls_of(lagged, fit.matches,
                                  fit.lattice.to_local(fit.alignment.map_from_sensor), {}, voxel_m);
    for (detail::Pull& pull : pulls) pull.weight *= kBoldness;
    const auto found =
        detail::SweepEquations(pulls, {}, detail::Vector6::Zero(), voxel_m).solve_with_motion(0);
    if (found.gain > best.gain)
      best = {{}, {found.motion.shift_m / 2, found.motion.turn_rad / 2, clock.seam}, found.gain};
  }
  return best.motion;
}

struct OpeningScan {
  const FilteredScan& scan;
  Pose given;
};

/// The first scan's pose, such that the others' corrections average to nothing; and its motion, if
/// taking the same out of the last of them makes the two fit clearly better.
inline Alignment align_first_scan(const std::vector<OpeningScan>& scans, double voxel_size_m,
                                  const Parallel& parallel) {
  constexpr float kLeastScore = 0.15F, kLeastGain = 1.01F;
  const auto voxel_m = static_cast<float>(voxel_size_m);
  const Pose& first = scans[0].given;
  TrialMap trial(scans[0].scan, first, voxel_size_m, parallel);
  std::vector<AlignmentSample> samples(scans.size());
  std::vector<IcpResult> fits(scans.size());
  parallel.for_each(scans.size(), 1, [&](std::size_t i) {
    samples[i] = sample_scan(scans[i].scan, voxel_m);
    if (i > 0) fits[i] = trial.fit(samples[i], scans[i].given);
  });
  detail::Vector6 sum = detail::Vector6::Zero();
  double count = 1;
  std::size_t last = 0;
  for (std::size_t i = 1; i < scans.size(); ++i) {
    if (fits[i].score < kLeastScore) continue;
    sum += detail::departure(fits[i].alignment.map_from_sensor * scans[i].given.inverse() * first,
                             first);
    count += 1;
    last = i;
  }
  const Pose pose = detail::stepped(first, -sum / count);
  if (last == 0) return {pose};

  const SweepMotion motion = shared_motion(samples[0], first, samples[last], fits[last]);
  if (!is_noticeable(motion, voxel_m)) return {pose};
  FilteredScan deskewed = scans[0].scan;
  deskew(deskewed, motion, parallel);
  for (SamplePoint& one : samples[last].points) one.point = motion.apply(one.point, one.phase);
  const float score =
      TrialMap(deskewed, first, voxel_size_m, parallel).fit(samples[last], scans[last].given).score;
  return score > kLeastGain * fits[last].score ? Alignment{pose, motion} : Alignment{pose};
}

}  // namespace changedet
