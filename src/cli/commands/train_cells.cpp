// `changedet train cells` and `train learned`: fit a camera model to labelled pairs of images.
#include <iostream>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"
#include "cli/training_host.hpp"
#include "training/camera_training.hpp"

namespace changedet::cli {
namespace {

struct CameraArguments {
  std::vector<Path> cases;
  Path output;
  bool force = false;
  training::CameraPart part = training::CameraPart::networks;
  Options options;
};

void fit_weights(CameraModel model, const CameraArguments& arguments) {
  check_output(arguments.output, arguments.force);
  const io::LogOptions log_options;
  const training::CameraTrainingResult trained = training::train_camera(
      model, arguments.part, arguments.cases, arguments.options, TerminalHost(log_options));
  replace_file(arguments.output, trained.weights);
  for (const auto& [name, examples] : trained.examples) {
    std::cout << "Fitted `" << name << "` to " << counted(examples, "example") << ".\n";
  }
}

void add_trainer(Command train, const std::string& name, CameraModel model) {
  Command command =
      train.subcommand(name, "Fit the " + name + " camera model to labelled pairs of images");
  auto& arguments = command.state<CameraArguments>();
  command.required(
      "CASE", &arguments.cases,
      "Folders with the logs before/ and after/, and truth/NAME.png for each later image");
  command.required("-o,--output", &arguments.output, "The weights file, for --camera-weights");
  command.flag("--force", &arguments.force, "Replace the output if it exists");
  std::vector<std::string> parts{"networks", "confidence"};
  if (model == CameraModel::learned) parts.emplace_back("general");
  command.choice("--part", &arguments.part, parts,
                 "What to fit; the rest is copied from --camera-weights or the built-in weights");
  command.settings(&arguments.options);
  command.run([&arguments, model] { fit_weights(model, arguments); });
}

}  // namespace

void add_train_cells(Command root) {
  add_trainer(root.subcommand("train", ""), "cells", CameraModel::cells);
  add_trainer(root.subcommand("train", ""), "learned", CameraModel::learned);
}

}  // namespace changedet::cli
