// Fits lidar options to labelled cases by coordinate descent (Neuman 4.8).
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "changedet/options.hpp"
#include "training/scoring/case.hpp"

namespace changedet::training {

/// None of these is fixed when a map is made, so each case is mapped once.
std::vector<std::string> tunable_keys();

enum class TuningGoal { f1, risk };

struct TuningPlan {
  Options start;
  std::vector<std::string> keys = tunable_keys();
  TuningGoal goal = TuningGoal::f1;
  double alpha = 1;
  int rounds = 2;

  /// Throws if a value is out of its range, or a key cannot be tuned.
  void check() const;
};

struct Trial {
  Options options;
  double score = 0;
  std::uint64_t not_compared = 0;
};

struct Tuning {
  Trial first, best;
};

/// The cases must be mapped, and the plan checked.
Tuning tune(const Cases& cases, const TuningPlan& plan,
            const std::function<void(const Trial&)>& on_trial);

/// As TOML: the `tuned` options, and every other that is not the default.
std::string config_text(const Options& options, const std::vector<std::string>& tuned);

}  // namespace changedet::training
