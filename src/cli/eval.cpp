// `changedet eval`: scores detection on labelled cases.
#include <iostream>

#include "cli/command.hpp"
#include "cli/eval_case.hpp"
#include "cli/eval_files.hpp"
#include "cli/eval_plot.hpp"
#include "cli/interrupt.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "io/file.hpp"

namespace changedet::cli {
namespace {

struct EvalArguments {
  std::vector<Path> cases;
  Path results, plot;
  std::vector<double> thresholds{0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16};
  double alpha = 1;
  bool json = false, force = false;
  Options options;
  io::LogOptions log_options;
};

struct FigureRow {
  std::string label;
  std::vector<Figure> figures;
};

void print_figures(const std::string& key, const std::vector<FigureRow>& rows, bool json) {
  if (rows.empty()) return;
  if (json) {
    for (const auto& [label, figures] : rows) std::cout << json_line(key, label, figures) << '\n';
    return;
  }
  Table table{{key}};
  for (const Figure& figure : rows[0].figures) table[0].push_back(figure.name);
  for (const auto& [label, figures] : rows) {
    table.push_back({label});
    for (const Figure& figure : figures) {
      table.back().push_back(figure.value ? fixed(*figure.value, figure.decimals) : "-");
    }
  }
  print_table(table);
}

std::vector<Figure> lidar_figures(const LidarScore& score) {
  const auto& [voxels, objects, cases] = score;
  std::vector<Figure> figures{{"tpr", voxels.tpr()}, {"fpr", voxels.fpr(), 5}, {"f1", voxels.f1()}};
  for (std::size_t kind = 0; kind < kTrueKindNames.size(); ++kind) {
    figures.push_back({kTrueKindNames[kind], share(objects.found[kind], objects.real[kind])});
  }
  figures.push_back({"objects", objects.all_real(), 0});
  figures.push_back({"false_per_case", share(objects.false_objects, cases), 2});
  figures.push_back({"pieces_per_object", share(objects.pieces, objects.all_found()), 2});
  return figures;
}

/// The paper's shares are of the 200,000 features in a full collection.
std::vector<Figure> camera_figures(const std::vector<RankedQuery>& queries) {
  constexpr std::array<std::size_t, 7> kRanks{20, 200, 500, 1000, 2000, 5000, 10'000};
  constexpr std::array kNames{"top20", "0.1%", "0.25%", "0.5%", "1%", "2.5%", "5%"};
  const auto changed = static_cast<std::size_t>(
      std::count_if(queries.begin(), queries.end(), [](auto& query) { return query.has_change; }));
  std::vector<Figure> figures{{"changed", changed, 0}, {"unchanged", queries.size() - changed, 0}};
  // Among fewer images a change ranks higher, and the ratio would flatter.
  const bool ranked = changed > 0 && queries.size() - changed >= kDistractors;
  if (!ranked) say("a success ratio needs an image with a change, and 99 without");
  const std::vector<double> ratios = success_ratios(queries, kRanks);
  for (std::size_t i = 0; i < kRanks.size(); ++i) {
    figures.push_back({kNames[i], ranked ? std::optional(ratios[i]) : std::nullopt});
  }
  return figures;
}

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
      const auto queries = detect ? one.rank_photos(args.options) : one.rank_photos(results);
      camera.push_back({one.name(), camera_figures(queries)});
    }
  }
  if (!lidar.empty()) lidar.push_back({"total", lidar_figures(total)});
  print_figures("case", lidar, args.json);
  print_figures("case", camera, args.json);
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
  command.flag("--json", &args.json, "Print a line of JSON for each row");
  command.flag("--force", &args.force, "Replace the plot if it exists");
  command.settings(&args.options);
  command.log_options(&args.log_options);
  command.run([&args] { evaluate(args); });
}

}  // namespace changedet::cli
