// `changedet eval`: scores detection on labelled cases.
#include <iostream>

#include "cli/command.hpp"
#include "cli/eval_case.hpp"
#include "cli/eval_figures.hpp"
#include "cli/eval_plot.hpp"
#include "cli/eval_sweep.hpp"
#include "cli/interrupt.hpp"
#include "io/file.hpp"

namespace changedet::cli {
namespace {

struct EvalArguments {
  std::vector<Path> cases;
  Path results, plot;
  RocSweep sweep;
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

/// Until it ends, notes on how logs were read go to standard error, clear of the JSON.
class NotesAside {
 public:
  explicit NotesAside(bool json)
      : kept_(json ? std::cout.rdbuf(std::cerr.rdbuf()) : std::cout.rdbuf()) {}
  NotesAside(const NotesAside&) = delete;
  NotesAside& operator=(const NotesAside&) = delete;
  ~NotesAside() { end(); }

  // Setting a buffer clears the stream's errors, which the exit status depends on.
  void end() const {
    if (std::cout.rdbuf() != kept_) std::cout.rdbuf(kept_);
  }

 private:
  std::streambuf* kept_;
};

void evaluate(const EvalArguments& args) {
  const bool roc = !args.plot.empty();
  if (roc && !args.results.empty()) io::fail("--roc runs the detector, so it takes no --results");
  if (roc && args.reliability) io::fail("--roc and --reliability exclude each other");
  args.sweep.check();
  if (roc) check_output(args.plot, args.force);
  const InterruptGuard guard;
  const NotesAside aside(args.json);
  Cases cases(args.cases, args.log_options);
  if (roc) cases.require_lidar("--roc");
  if (args.reliability) cases.require_objects("--reliability");
  if (args.results.empty()) cases.map(args.options);
  aside.end();
  if (!roc) return score_cases(cases, args);
  const Curves curves = trace_curves(cases, args.options, args.sweep);
  replace_file(args.plot, roc_svg(curves.rocs));
  print_figures("method", curves.best, args.json);
}

}  // namespace

void add_eval(Command root) {
  Command command = root.subcommand("eval", "Score detection on labelled cases");
  auto& args = command.state<EvalArguments>();
  command.required("CASE", &args.cases, "Folders with before/, after/ and truth/");
  command.option("--results", &args.results,
                 "Run nothing, and score the result folders in this one, named as the cases are");
  command.option("--roc", &args.plot, "Sweep a threshold for each method, and plot to this SVG");
  command.option("--thresholds", &args.sweep.thresholds,
                 "The values of novelty_threshold that --roc tries for voxel and segment");
  command.option("--confidences", &args.sweep.confidences,
                 "The values of min_confidence that --roc tries for full");
  command.option("--alpha", &args.sweep.alpha,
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
