// `changedet train`: a lidar model from labelled logs or from the simulator.
#include <iostream>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"
#include "cli/train_sources.hpp"
#include "io/file.hpp"

namespace changedet::cli {
namespace {

struct TrainArguments : TrainingSources {
  Path output;
  bool simulated = false, compare_differences = false, force = false;
};

void check_training_arguments(const TrainArguments& args) {
  if (args.logs.empty() != args.simulated) io::fail("train needs labelled logs or --simulated");
  if (args.output.empty()) io::fail("train needs -o, the model file to write");
  if (args.pairs > 200'000) io::fail("--pairs must be at most 200000");
  check_output(args.output, args.force);
  for (const Path& log : args.logs) {
    for (const Path& held_out : args.held_out) {
      std::error_code missing;  // Opening the log will report that.
      if (std::filesystem::equivalent(log, held_out, missing)) {
        io::fail(log, "a log that is trained on cannot be held out");
      }
    }
  }
}

std::string percent(double share) { return fixed(100 * share, 1) + " %"; }

void print_accuracies(const TrainArguments& args, const TrainingData& data,
                      const LidarModel& trained, const LidarModel& current) {
  Table table{{"classifier", "right of " + counted(data.held_out.pairs.size(), "held-out pair")},
              {"this model", percent(pair_accuracy(trained, data.held_out))},
              {args.options.lidar.model.empty() ? "built-in model" : args.options.lidar.model,
               percent(pair_accuracy(current, data.held_out))}};
  if (args.compare_differences) {
    for (const auto& [function, accuracy] : compare_differences(data.training, data.held_out)) {
      table.push_back({function, percent(accuracy)});
    }
  }
  print_table(table);
}

void train_lidar(const TrainArguments& args) {
  check_training_arguments(args);
  const LidarModel current = LidarModel::load_or_built_in(args.options.lidar.model);
  const TrainingData data = gather_voxels(args);
  const TrainedModel trained = train_lidar_model(data.training);
  replace_file(args.output, trained.model.encode());
  std::cout << "Trained on " << counted(data.training.pairs.size(), "pair")
            << " of voxels, with C = " << trained.c << " and gamma = " << trained.gamma << '\n';
  if (data.held_out.pairs.empty()) {
    std::cout << "No pairs were held out, so the accuracy is unknown\n";
  } else {
    print_accuracies(args, data, trained.model, current);
    if (!args.simulated && args.held_out.empty()) {
      std::cout << "Those are the last fifth of each log; --held-out with another place is a "
                   "harder test\n";
    }
  }
  std::cout << "Model: " << printable(args.output) << " (give it to `map` with --model)\n";
}

}  // namespace

void add_train(Command root) {
  Command command = root.subcommand("train", "Train a model on labelled logs");
  auto& args = command.state<TrainArguments>();
  command.option("LOG", &args.logs, "Lidar logs with labels/, as SemanticKITTI has them");
  command.option("-o,--output", &args.output, "The model file to write");
  command.option("--held-out", &args.held_out, "Labelled logs of other places, to measure on");
  command.option("--pairs", &args.pairs, "How many pairs of voxels to train on");
  command.flag("--simulated", &args.simulated, "Train on the simulator, as the built-in model is");
  command.flag("--compare-differences", &args.compare_differences,
               "Also measure each of the six difference functions");
  command.flag("--force", &args.force, "Replace the model file if it exists");
  command.settings(&args.options);
  command.log_options(&args.log_options);
  command.run([&args] { train_lidar(args); });
}

}  // namespace changedet::cli
