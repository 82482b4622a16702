// `changedet eval`: scores detection on labelled cases.
#include <iostream>

#include "cli/command.hpp"
#include "cli/interrupt.hpp"
#include "cli/terminal.hpp"
#include "cli/training_host.hpp"
#include "io/file.hpp"
#include "training/scoring/figures.hpp"
#include "training/scoring/roc_sweep.hpp"

namespace changedet::cli {
namespace {

struct EvalArguments {
  std::vector<Path> cases;
  Path results, plot;
  training::RocSweep sweep;
  bool reliability = false, json = false, force = false;
  Options options;
  io::LogOptions log_options;
};

void print_figures(const std::string& key, const std::vector<training::FigureRow>& rows,
                   bool json) {
  if (rows.empty()) return;
  if (json) {
    for (const auto& [label, figures] : rows)
      std::cout << training::json_line(key, label, figures) << '\n';
    return;
  }
  Table table{{key}};
  for (const training::Figure& figure : rows[0].figures) table[0].push_back(figure.name);
  for (const auto& [label, figures] : rows) {
    table.push_back({label});
    for (const training::Figure& figure : figures) {
      const std::string number = figure.value ? fixed(*figure.value, figure.decimals) : "-";
      table.back().push_back(figure.word.empty() ? number : figure.word);
    }
  }
  print_table(table);
}

void score_cases(const training::Cases& cases, const EvalArguments& args) {
  std::vector<training::FigureRow> lidar, camera;
  training::LidarScore total;
  const bool detect = args.results.empty();
  for (const training::Case& one : cases.all()) {
    const Path results = args.results / one.name();
    if (one.sensor() == Sensor::lidar) {
      const training::LidarScore score =
          detect ? one.score_scans(args.options) : one.score_scans(results);
      lidar.push_back({one.name(), lidar_figures(score)});
      total += score;
    } else {
      const training::CameraScore score =
          detect ? one.rank_photos(args.options) : one.rank_photos(results);
      if (!can_rank(score)) say("a success ratio needs an image with a change, and 99 without");
      camera.push_back({one.name(), camera_figures(score)});
    }
  }
  if (!lidar.empty()) lidar.push_back({"total", lidar_figures(total)});
  print_figures("case", lidar, args.json);
  print_figures("case", camera, args.json);
  if (!args.reliability) return;
  if (!args.json) std::cout << '\n';
  print_figures("confidence", training::reliability_rows(total.objects), args.json);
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
  TerminalHost host(args.log_options);
  training::Cases cases(args.cases, host);
  if (roc) cases.require_lidar("--roc");
  if (args.reliability) cases.require_objects("--reliability");
  if (args.results.empty()) cases.map(args.options);
  aside.end();
  if (!roc) return score_cases(cases, args);
  const training::Curves curves = trace_curves(cases, args.options, args.sweep, host);
  replace_file(args.plot, training::roc_svg(curves.rocs));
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
