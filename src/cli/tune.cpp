// `changedet tune`: coordinate descent on labelled cases (Neuman 4.8), written out as a config.
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "changedet/eval/coordinate_descent.hpp"
#include "cli/command.hpp"
#include "cli/eval_case.hpp"
#include "cli/interrupt.hpp"
#include "cli/terminal.hpp"
#include "io/file.hpp"
#include "io/text.hpp"

namespace changedet::cli {
namespace {

/// None of these is fixed when a map is made, so each case is mapped once.
std::vector<std::string> tunable_keys() {
  return {"novelty_threshold", "novelty_radius_m", "smoothness",
          "vote_share",        "seed_candidates",  "min_confidence"};
}

enum class Goal { f1, risk };

struct TuneArguments {
  std::vector<Path> cases;
  Path output;
  std::vector<std::string> keys = tunable_keys();
  Goal goal = Goal::f1;
  double alpha = 1;
  int rounds = 2;
  bool force = false;
  Options options;
  io::LogOptions log_options;
};

double goal_score(const LidarScore& score, const TuneArguments& args) {
  if (args.goal == Goal::risk) return score.voxels.risk_score(args.alpha);
  const double voxels = score.voxels.f1().value_or(0);
  return (voxels + score.objects.f1().value_or(voxels)) / 2;
}

std::vector<Parameter> starting_parameters(const TuneArguments& args) {
  const std::vector<std::string> tunable = tunable_keys();
  const std::vector<OptionInfo> table = option_table();
  std::vector<Parameter> parameters;
  for (const std::string& key : args.keys) {
    if (std::count(tunable.begin(), tunable.end(), key) == 0) {
      io::fail("cannot tune " + io::in_quotes(key) + "; choose from " + join(tunable, ", "));
    }
    const OptionInfo& option =
        *std::find_if(table.begin(), table.end(), [&](auto& row) { return row.key == key; });
    parameters.push_back({io::to_number(args.options.get(key)).value(), option.min, option.max,
                          option.type == OptionType::integer});
  }
  return parameters;
}

Options with_values(const TuneArguments& args, const std::vector<double>& values) {
  Options options = args.options;
  for (std::size_t i = 0; i < values.size(); ++i) {
    options.set(args.keys[i], report::text_of(values[i]));
  }
  return options;
}

/// The tuned options, and every other that they were tuned with and that is not the default.
std::string config_text(const Options& options, const std::vector<std::string>& tuned) {
  std::ostringstream toml;
  for (const OptionInfo& option : option_table()) {
    const std::string value = options.get(option.key);
    if (value == Options().get(option.key) &&
        std::count(tuned.begin(), tuned.end(), option.key) == 0) {
      continue;
    }
    toml << option.key << " = ";
    if (option.type == OptionType::path) {
      toml << std::filesystem::absolute(value);
    } else if (option.type == OptionType::choice) {
      toml << std::quoted(value);
    } else {
      toml << value;
    }
    toml << "  # " << option.help << '\n';
  }
  return toml.str();
}

void check_tunable(const LidarScore& total) {
  if (total.frames.not_compared == total.frames.all) {
    io::fail("every scan was lost or unmapped, so there is nothing to tune on");
  }
  if (!total.voxels.tpr() && total.objects.all_real() == 0) {
    io::fail("the cases hold no change, so there is nothing to tune for");
  }
}

void tune(const TuneArguments& args) {
  if (!(args.alpha > 0 && std::isfinite(args.alpha))) io::fail("--alpha must be positive");
  if (args.alpha != 1 && args.goal != Goal::risk) io::fail("--alpha needs --goal risk");
  if (args.rounds < 1 || args.rounds > 10) io::fail("--rounds must be from 1 to 10");
  std::vector<Parameter> parameters = starting_parameters(args);
  check_output(args.output, args.force);
  const InterruptGuard guard;
  Cases cases(args.cases, args.log_options);
  cases.require_lidar("tune");
  cases.map(args.options);

  std::optional<double> start;
  const std::vector<double> first_values = values_of(parameters);
  std::map<std::vector<double>, std::uint64_t> not_compared;
  const double best =
      coordinate_descent(parameters, args.rounds, [&](const std::vector<double>& values) {
        const LidarScore total = cases.total(with_values(args, values));
        check_tunable(total);
        not_compared[values] = total.frames.not_compared;
        const double score = goal_score(total, args);
        std::vector<std::string> texts(values.size());
        std::transform(values.begin(), values.end(), texts.begin(), report::text_of<double>);
        say("score " + fixed(score, 4) + " at " + join(texts, ", "));
        start = start.value_or(score);
        return score;
      });

  const Options tuned = with_values(args, values_of(parameters));
  replace_file(args.output, config_text(tuned, args.keys));
  Table table{{"option", "before", "after"}};
  for (const std::string& key : args.keys) {
    table.push_back({key, args.options.get(key), tuned.get(key)});
  }
  table.push_back({"score", fixed(start.value(), 4), fixed(best, 4)});
  table.push_back({"not_compared", std::to_string(not_compared.at(first_values)),
                   std::to_string(not_compared.at(values_of(parameters)))});
  print_table(table);
  std::cout << "Config: " << printable(args.output) << " (check it on other cases with `eval`)\n";
}

}  // namespace

void add_tune(Command root) {
  Command command = root.subcommand("tune", "Fit the lidar options to labelled cases");
  auto& args = command.state<TuneArguments>();
  command.required("CASE", &args.cases, "Folders with before/, after/ and truth/");
  command.required("-o,--output", &args.output, "The TOML config to write");
  command.option("--keys", &args.keys, "The options to tune");
  command.choice("--goal", &args.goal, {"f1", "risk"},
                 "The mean of voxel and object F1, or alpha * TPR + 1 - FPR");
  command.option("--alpha", &args.alpha, "A miss's weight against a false alarm's");
  command.option("--rounds", &args.rounds, "Passes over the options, each with finer steps");
  command.flag("--force", &args.force, "Replace the config if it exists");
  command.settings(&args.options);
  command.log_options(&args.log_options);
  command.run([&args] { tune(args); });
}

}  // namespace changedet::cli
