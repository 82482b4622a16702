// `changedet eval`: scores detection on labelled cases.
#include <iostream>

#include "cli/command.hpp"
#include "cli/eval_case.hpp"
#include "cli/eval_figures.hpp"
#include "cli/eval_plot.hpp"
#include "cli/interrupt.hpp"
#include "cli/progress.hpp"
#include "io/file.hpp"

namespace changedet::cli {
namespace {

struct EvalArguments {
  std::vector<Path> cases;
  Path results, plot;
  std::vector<double> thresholds{0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16};
  double alpha = 1;
  bool reliability = false, json = false, force = false;
  Options options;
  io::LogOptions log_options;
};

void score_cases(const Cases& cases, const EvalArguments& args) {
  std::vector<FigureRow> lidar, camera;
  LidarScore total;
  const bool detect = args.results.empty();
  for (const Case& one : cases.all()) {
    const Path results = args.results / one.name();
    if (one.sensor() == Sensor::lidar) {
      const LidarScore score = detect ? one.score_scans(args.options) : one.score_scans(results);
      lidar.push_back({one.name(), lidar_figures(score)});
      total += score;
    } else {
      const CameraScore score = detect ? one.rank_photos(args.options) : one.rank_photos(results);
      camera.push_back({one.name(), camera_figures(score)});
    }
  }
  if (!lidar.empty()) lidar.push_back({"total", lidar_figures(total)});
  print_figures("case", lidar, args.json);
  print_figures("case", camera, args.json);
  if (!args.reliability) return;
  if (!args.json) std::cout << '\n';
  print_figures("confidence", reliability_rows(total.objects), args.json);
}

Roc sweep_threshold(const Cases& cases, Options options, const std::vector<double>& thresholds) {
  Progress progress(options.get("method"), thresholds.size());
  Roc roc;
  for (const double threshold : thresholds) {
    options.lidar.novelty_threshold = threshold;
    roc.push_back({threshold, cases.total(options).voxels});
    progress.step();
  }
  return roc;
}

void trace_curves(const Cases& cases, const EvalArguments& args) {
  std::array<Roc, kMethodNames.size()> curves;
  std::vector<FigureRow> rows;
  for (std::size_t method = 0; method < curves.size(); ++method) {
    Options options = args.options;
    options.set("method", kMethodNames[method]);
    const bool swept = options.lidar.method != Method::occupancy;
    curves[method] = sweep_threshold(cases, options, swept ? args.thresholds : std::vector{0.0});
    const auto& [threshold, counts] = best_for_risk(curves[method], args.alpha);
    rows.push_back({kMethodNames[method],
                    {{"best_threshold", swept ? std::optional(threshold) : std::nullopt},
                     {"tpr", counts.tpr()},
                     {"fpr", counts.fpr(), 5},
                     {"f1", counts.f1()},
                     {"risk_score", counts.risk_score(args.alpha)},
                     {"auc", area_under(curves[method])}}});
  }
  replace_file(args.plot, roc_svg(curves));
  print_figures("method", rows, args.json);
}

/// While it lives, notes on how logs were read go to standard error, clear of the JSON.
class NotesAside {
 public:
  NotesAside() : kept_(std::cout.rdbuf(std::cerr.rdbuf())) {}
  NotesAside(const NotesAside&) = delete;
  NotesAside& operator=(const NotesAside&) = delete;
  ~NotesAside() { std::cout.rdbuf(kept_); }

 private:
  std::streambuf* kept_;
};

void evaluate(const EvalArguments& args) {
  const bool roc = !args.plot.empty();
  if (roc && !args.results.empty()) io::fail("--roc runs the detector, so it takes no --results");
  if (roc && args.reliability) io::fail("--roc and --reliability exclude each other");
  if (!(args.alpha > 0 && std::isfinite(args.alpha))) io::fail("--alpha must be positive");
  for (const double threshold : args.thresholds) {
    Options().set("novelty_threshold", report::text_of(threshold));  // Throws if out of range.
  }
  if (roc) check_output(args.plot, args.force);
  const InterruptGuard guard;
  std::optional<NotesAside> aside;
  if (args.json) aside.emplace();
  Cases cases(args.cases, args.log_options);
  if (roc) cases.require_lidar("--roc");
  if (args.reliability) cases.require_objects("--reliability");
  if (args.results.empty()) cases.map(args.options);
  aside.reset();
  roc ? trace_curves(cases, args) : score_cases(cases, args);
}

}  // namespace

void add_eval(Command root) {
  Command command = root.subcommand("eval", "Score detection on labelled cases");
  auto& args = command.state<EvalArguments>();
  command.required("CASE", &args.cases, "Folders with before/, after/ and truth/");
  command.option("--results", &args.results,
                 "Run nothing, and score the result folders in this one, named as the cases are");
  command.option("--roc", &args.plot,
                 "Sweep the novelty threshold for each method, and plot to this SVG");
  command.option("--thresholds", &args.thresholds, "The values that --roc tries");
  command.option("--alpha", &args.alpha,
                 "For the best threshold: a miss's weight against a false alarm's");
  command.flag("--reliability", &args.reliability,
               "Also print how often reports of each confidence are real");
  command.flag("--json", &args.json, "Print a line of JSON for each row");
  command.flag("--force", &args.force, "Replace the plot if it exists");
  command.settings(&args.options);
  command.log_options(&args.log_options);
  command.run([&args] { evaluate(args); });
}

}  // namespace changedet::cli
