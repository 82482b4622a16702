// Times the stages of one scan.
#pragma once

#include <chrono>
#include <vector>

#include "changedet/core/results.hpp"

namespace changedet::lidar {

class Stopwatch {
 public:
  explicit Stopwatch(std::vector<StageTime>& times) : times_(times) { times_.clear(); }

  /// Ends the stage that began with the last lap.
  void lap(const char* stage) {
    const Clock::time_point now = Clock::now();
    times_.push_back({stage, std::chrono::duration<double, std::milli>(now - start_).count()});
    start_ = now;
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::vector<StageTime>& times_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace changedet::lidar
