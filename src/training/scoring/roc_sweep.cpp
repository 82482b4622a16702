#include "training/scoring/roc_sweep.hpp"

#include <cmath>

#include "io/file.hpp"
#include "output/files.hpp"

namespace changedet::training {
namespace {

struct SweptOption {
  std::string key;  ///< Empty if the method has none.
  std::vector<double> values;
};

// In `full`, visibility decides most changes, so the novelty threshold barely acts.
SweptOption swept_option(Method method, const RocSweep& sweep) {
  if (method == Method::occupancy) return {"", {0}};
  if (method == Method::full) return {"min_confidence", sweep.confidences};
  return {"novelty_threshold", sweep.thresholds};
}

Options with_value(Options options, const SweptOption& swept, double value) {
  if (!swept.key.empty()) options.set(swept.key, output::text_of(value));
  return options;
}

std::vector<Figure> best_point_figures(const Roc& roc, const SweptOption& swept, double alpha) {
  const auto& [threshold, counts] = best_for_risk(roc, alpha);
  return {{"swept", std::nullopt, 0, swept.key},
          {"best_threshold", swept.key.empty() ? std::nullopt : std::optional(threshold)},
          {"tpr", counts.tpr()},
          {"fpr", counts.fpr(), 5},
          {"f1", counts.f1()},
          {"risk_score", counts.risk_score(alpha)},
          {"auc", area_under(roc)}};
}

}  // namespace

void RocSweep::check() const {
  if (!(alpha > 0 && std::isfinite(alpha))) io::fail("--alpha must be positive");
  for (const Method method : {Method::voxel, Method::full}) {
    const SweptOption swept = swept_option(method, *this);
    for (const double value : swept.values) with_value({}, swept, value);
  }
}

Curves trace_curves(const Cases& cases, Options options, const RocSweep& sweep, const Host& host) {
  Curves curves;
  for (std::size_t method = 0; method < kMethodNames.size(); ++method) {
    options.set("method", kMethodNames[method]);
    const SweptOption swept = swept_option(options.lidar.method, sweep);
    Roc& roc = curves.rocs[method];
    std::vector<FrameCount> frames;
    host.for_each(kMethodNames[method], swept.values.size(), [&](std::size_t i) {
      const double value = swept.values[i];
      const LidarScore score = cases.total(with_value(options, swept, value));
      roc.push_back({value, score.voxels});
      frames.push_back(score.frames);
    });
    std::vector<Figure> figures = best_point_figures(roc, swept, sweep.alpha);
    figures.push_back(not_compared_figure(frames[&best_for_risk(roc, sweep.alpha) - roc.data()]));
    curves.best.push_back({kMethodNames[method], std::move(figures)});
  }
  return curves;
}

}  // namespace changedet::training
