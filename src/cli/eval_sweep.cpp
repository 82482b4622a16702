#include "cli/eval_sweep.hpp"

#include <cmath>

#include "cli/progress.hpp"
#include "io/file.hpp"

namespace changedet::cli {
namespace {

struct Knob {
  std::string key;  ///< Empty if the method has none.
  std::vector<double> values;
};

// In `full`, visibility decides most changes, so the novelty threshold barely acts.
Knob knob_of(Method method, const RocSweep& sweep) {
  if (method == Method::occupancy) return {"", {0}};
  if (method == Method::full) return {"min_confidence", sweep.confidences};
  return {"novelty_threshold", sweep.thresholds};
}

Options turned(Options options, const Knob& knob, double value) {
  if (!knob.key.empty()) options.set(knob.key, report::text_of(value));
  return options;
}

std::vector<Figure> best_point_figures(const Roc& roc, const Knob& knob, double alpha) {
  const auto& [threshold, counts] = best_for_risk(roc, alpha);
  return {{"swept", std::nullopt, 0, knob.key},
          {"best_threshold", knob.key.empty() ? std::nullopt : std::optional(threshold)},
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
    const Knob knob = knob_of(method, *this);
    for (const double value : knob.values) turned({}, knob, value);
  }
}

Curves trace_curves(const Cases& cases, Options options, const RocSweep& sweep) {
  Curves curves;
  for (std::size_t method = 0; method < kMethodNames.size(); ++method) {
    options.set("method", kMethodNames[method]);
    const Knob knob = knob_of(options.lidar.method, sweep);
    Progress progress(kMethodNames[method], knob.values.size());
    Roc& roc = curves.rocs[method];
    std::vector<FrameCount> frames;
    for (const double value : knob.values) {
      const LidarScore score = cases.total(turned(options, knob, value));
      roc.push_back({value, score.voxels});
      frames.push_back(score.frames);
      progress.step();
    }
    std::vector<Figure> figures = best_point_figures(roc, knob, sweep.alpha);
    figures.push_back(not_compared_figure(frames[&best_for_risk(roc, sweep.alpha) - roc.data()]));
    curves.best.push_back({kMethodNames[method], std::move(figures)});
  }
  return curves;
}

}  // namespace changedet::cli
