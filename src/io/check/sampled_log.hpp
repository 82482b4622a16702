// A few of a log's scans, each read once, and how well they agree under one reading or another.
#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "io/check/agreement.hpp"
#include "io/frames.hpp"
#include "io/log_options.hpp"

namespace changedet::io {

/// Shares of `conflict`. Under the first, two scans agree. Over the second, they plainly do not.
inline constexpr double kAgrees = 0.02, kPlausible = 0.15;

/// Every figure is a median, so that an empty scan, a jump or a wild pose decides nothing.
class SampledLog {
 public:
  using Frames = std::vector<FrameFile>;
  using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

  /// The methods that take `placed` want the same frames, with the poses of another reading.
  SampledLog(const Frames& frames, const LogOptions& options);

  /// Of one scan.
  double spread() const { return spread_; }

  /// Scans far enough apart for a wrong reading to show, and near enough for drift not to. Empty if
  /// the robot hardly moved.
  Pairs choose_pairs(const Frames& placed);

  double conflict_of(const Pairs& pairs, const Frames& placed, PointFrame points);

  /// As if each pair had been taken from one pose.
  double conflict_without_motion(const Pairs& pairs);

  /// Between scans half the log apart.
  double shared_view_of(PointFrame points);

  /// How many times farther the points lie from the origin than from their pose, or 1 where those
  /// are within `least_m` of each other.
  double origin_distance_ratio(double least_m);

  bool poses_stand_still() const;

  /// In more than one part of the log, since a sensor that was knocked once is still a still one.
  bool scans_show_motion();

 private:
  // Here and in `Pairs`, an index counts the frames that are in `posed_`.
  const ScanSample& sample(std::size_t k);
  Pose pose(const Frames& placed, std::size_t k) const;
  bool is_usable(std::size_t k);
  bool differ_in_view(std::size_t a, std::size_t b);
  Pairs pairs_apart(const Frames& placed, double baseline);

  const Frames& frames_;
  const LogOptions& options_;
  std::vector<std::size_t> posed_;       // The frames that have a pose and rays.
  std::vector<std::size_t> spread_out_;  // Ones with points, from all along the log.
  std::map<std::size_t, ScanSample> samples_;
  double spread_ = 0;
};

}  // namespace changedet::io
