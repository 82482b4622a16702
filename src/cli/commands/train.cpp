// `changedet train`: a lidar model from labelled logs or from the simulator.
#include <iostream>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"
#include "cli/training_host.hpp"
#include "io/file.hpp"
#include "training/model_training.hpp"

namespace changedet::cli {
namespace {

struct TrainArguments : training::TrainingPlan {
  Path output;
  bool force = false;
  io::LogOptions log_options;
};

void check_training_arguments(const TrainArguments& args) {
  if (args.logs.empty() && !args.simulated) io::fail("train needs labelled logs or --simulated");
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

void print_accuracies(const training::TrainingResult& result) {
  Table table{{"classifier", "right of " + counted(result.held_out_pairs, "held-out pair")}};
  for (const auto& [classifier, accuracy] : result.accuracies) {
    table.push_back({classifier, fixed(100 * accuracy, 1) + " %"});
  }
  print_table(table);
}

void train_lidar(const TrainArguments& args) {
  check_training_arguments(args);
  const training::TrainingResult trained = train_model(args, TerminalHost(args.log_options));
  replace_file(args.output, trained.model);
  std::cout << "Trained on " << counted(trained.training_pairs, "pair")
            << " of voxels, with C = " << trained.c << " and gamma = " << trained.gamma << '\n';
  if (trained.accuracies.empty()) {
    std::cout << "No pairs were held out, so the accuracy is unknown\n";
  } else {
    print_accuracies(trained);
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
  command.flag("--simulated", &args.simulated, "Train on the simulator, alone or beside the logs");
  command.flag("--compare-differences", &args.compare_differences,
               "Also measure each of the six difference functions");
  command.flag("--force", &args.force, "Replace the model file if it exists");
  command.settings(&args.options);
  command.log_options(&args.log_options);
  command.run([&args] { train_lidar(args); });
}

}  // namespace changedet::cli
