// When in its sweep each point was measured, and which moment of the sweep the frame's stamp is.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "changedet/core/point_view.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

/// Phases run from 0 to 1 over the sweep.
struct SweepTimes {
  std::vector<float> phases;  ///< Empty if the times are unusable, as when they are all zero.
  float stamp_phase = 0.5F;
};

namespace detail {

struct TimeSpan {
  double first = Box::kHuge, last = -Box::kHuge;

  bool contains(double time) const { return time >= first && time <= last; }
  TimeSpan grown(double share) const {
    return {first - share * (last - first), last + share * (last - first)};
  }
  float phase_of(double time) const { return static_cast<float>((time - first) / (last - first)); }
};

/// Tukey's fences, on the deciles. A time outside them has wrapped round, or was never set.
inline TimeSpan credible_times(const PointView& input, Span<const Vec3f> points) {
  constexpr std::size_t kSample = 251;
  std::vector<double> times;
  for (std::size_t i = 0; i < points.size(); i += points.size() / kSample + 1) {
    if (points[i] != Vec3f{} && std::isfinite(input.time(i))) times.push_back(input.time(i));
  }
  if (times.empty()) return {};
  std::sort(times.begin(), times.end());
  return TimeSpan{times[times.size() / 10], times[times.size() - 1 - times.size() / 10]}.grown(1);
}

/// The times count from the stamp, or are on its clock in seconds or a fraction of them. If neither
/// puts the stamp at the sweep, it is taken to be the middle.
inline float stamp_phase_in(const TimeSpan& sweep, std::optional<double> stamp_s) {
  constexpr double kSlack = 0.6;  // Part of a sweep may have no returns, or be cropped.
  for (const double per_second : {0.0, 1.0, 1e3, 1e6, 1e9}) {
    const double stamp = stamp_s.value_or(0) * per_second;
    if (sweep.grown(kSlack).contains(stamp)) return sweep.phase_of(stamp);
  }
  return SweepTimes{}.stamp_phase;
}

}  // namespace detail

/// `points` are those of `input`, with zero for the invalid ones. A point whose time is not
/// credible takes that of the one before it.
inline SweepTimes sweep_times(const PointView& input, Span<const Vec3f> points,
                              std::optional<double> stamp_s) {
  if (!input.has_time()) return {};
  const detail::TimeSpan credible = detail::credible_times(input, points);
  const auto counts = [&](std::size_t i) {
    return points[i] != Vec3f{} && credible.contains(input.time(i));
  };
  detail::TimeSpan sweep;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (counts(i))
      sweep = {std::min(sweep.first, input.time(i)), std::max(sweep.last, input.time(i))};
  }
  if (!(sweep.last > sweep.first) || !std::isfinite(sweep.last - sweep.first)) return {};
  SweepTimes times{std::vector<float>(points.size()), detail::stamp_phase_in(sweep, stamp_s)};
  float phase = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (counts(i)) phase = sweep.phase_of(input.time(i));
    times.phases[i] = phase;
  }
  return times;
}

}  // namespace changedet
