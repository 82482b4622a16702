// `changedet tune`: coordinate descent on labelled cases (Neuman 4.8), written out as a config.
#include <iostream>

#include "cli/command.hpp"
#include "cli/interrupt.hpp"
#include "cli/terminal.hpp"
#include "cli/training_host.hpp"
#include "training/scoring/tuning.hpp"

namespace changedet::cli {
namespace {

struct TuneArguments {
  std::vector<Path> cases;
  Path output;
  training::TuningPlan plan;
  bool force = false;
  io::LogOptions log_options;
};

void print_trial(const training::Trial& trial, const std::vector<std::string>& keys) {
  std::vector<std::string> values;
  values.reserve(keys.size());
  for (const std::string& key : keys) values.push_back(trial.options.get(key));
  say("score " + fixed(trial.score, 4) + " at " + join(values, ", "));
}

void run_tune(const TuneArguments& args) {
  const std::vector<std::string>& keys = args.plan.keys;
  args.plan.check();
  check_output(args.output, args.force);
  const InterruptGuard guard;
  TerminalHost host(args.log_options);
  training::Cases cases(args.cases, host);
  cases.require_lidar("tune");
  cases.map(args.plan.start);

  const auto [first, best] =
      tune(cases, args.plan, [&](const training::Trial& trial) { print_trial(trial, keys); });
  replace_file(args.output, training::config_text(best.options, keys));
  Table table{{"option", "before", "after"}};
  for (const std::string& key : keys) {
    table.push_back({key, first.options.get(key), best.options.get(key)});
  }
  table.push_back({"score", fixed(first.score, 4), fixed(best.score, 4)});
  table.push_back(
      {"not_compared", std::to_string(first.not_compared), std::to_string(best.not_compared)});
  print_table(table);
  std::cout << "Config: " << printable(args.output) << " (check it on other cases with `eval`)\n";
}

}  // namespace

void add_tune(Command root) {
  Command command = root.subcommand("tune", "Fit the lidar options to labelled cases");
  auto& args = command.state<TuneArguments>();
  command.required("CASE", &args.cases, "Folders with before/, after/ and truth/");
  command.required("-o,--output", &args.output, "The TOML config to write");
  command.option("--keys", &args.plan.keys, "The options to tune");
  command.choice("--goal", &args.plan.goal, {"f1", "risk"},
                 "The mean of voxel and object F1, or alpha * TPR + 1 - FPR");
  command.option("--alpha", &args.plan.alpha, "A miss's weight against a false alarm's");
  command.option("--rounds", &args.plan.rounds, "Passes over the options, each with finer steps");
  command.flag("--force", &args.force, "Replace the config if it exists");
  command.settings(&args.plan.start);
  command.log_options(&args.log_options);
  command.run([&args] { run_tune(args); });
}

}  // namespace changedet::cli
