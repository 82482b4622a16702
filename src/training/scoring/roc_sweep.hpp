// Traces each method's ROC curve, by sweeping the option that trades its misses for false alarms.
#pragma once

#include <array>
#include <vector>

#include "training/scoring/case.hpp"
#include "training/scoring/figures.hpp"
#include "training/scoring/roc_plot.hpp"

namespace changedet::training {

struct RocSweep {
  std::vector<double> thresholds{0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16};
  std::vector<double> confidences{0, 0.02, 0.05, 0.1, 0.2, 0.5, 0.7, 0.85, 0.95, 0.99};
  double alpha = 1;

  /// Throws if a value is out of its range.
  void check() const;
};

struct Curves {
  std::array<Roc, kMethodNames.size()> rocs;  ///< By `Method`.
  std::vector<FigureRow> best;                ///< Each one's best point for the sweep's alpha.
};

Curves trace_curves(const Cases& cases, Options options, const RocSweep& sweep, const Host& host);

}  // namespace changedet::training
