// Times the stages of one frame.
#pragma once

#include <chrono>
#include <utility>
#include <vector>

#include "changedet/core/results.hpp"

namespace changedet {

class Stopwatch {
 public:
  /// Ends a stage, and begins the next.
  void lap(const char* stage) {
    const auto start = std::exchange(last_, std::chrono::steady_clock::now());
    times_.push_back({stage, std::chrono::duration<double, std::milli>(last_ - start).count()});
  }

  std::vector<StageTime> take() { return std::move(times_); }

 private:
  std::vector<StageTime> times_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace changedet
