// The time that a drive's timers run on.
#pragma once

#include <algorithm>
#include <optional>

namespace changedet {

/// Follows the frames' own times. A frame without one is taken to come 0.1 s after the last.
class FrameClock {
 public:
  /// The seconds from the first frame to this one. They never run backwards, though the frames of
  /// several sensors may arrive slightly out of order, and a clock may be reset.
  double advance(std::optional<double> time_s) {
    constexpr double kNominalPeriodS = 0.1, kMostDisorderS = 1;
    const bool is_timed = time_s && latest_s_ && *time_s > *latest_s_ - kMostDisorderS;
    if (has_begun_) elapsed_s_ += is_timed ? std::max(*time_s - *latest_s_, 0.0) : kNominalPeriodS;
    latest_s_ = is_timed ? std::max(time_s, latest_s_) : time_s;
    has_begun_ = true;
    return elapsed_s_;
  }

 private:
  std::optional<double> latest_s_;
  double elapsed_s_ = 0;
  bool has_begun_ = false;
};

}  // namespace changedet
