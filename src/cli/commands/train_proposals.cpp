// `changedet train proposals`: trains BING on simulated streets and writes the built-in weights.
#include <iostream>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "training/proposal_training.hpp"

namespace changedet::cli {

void add_train_proposals(Command root) {
  Command command =
      root.subcommand("train", "")
          .subcommand("proposals", "Train the words model's object proposals on simulated streets");
  auto& output = command.state<Path>();
  auto& streets = command.state<int>() = 40;
  auto& force = command.state<bool>();
  command.required("-o,--output", &output, "A header to replace vision/proposal_weights.hpp");
  command.option("--streets", &streets, "How many streets to simulate");
  command.flag("--force", &force, "Replace the file if it exists");
  command.run([&] {
    if (streets < 1 || streets > 200) {
      throw Error(ErrorCode::invalid_argument, "--streets must be from 1 to 200");
    }
    check_output(output, force);
    const auto [header, objects, images] = training::train_proposals_on_streets(streets);
    replace_file(output, header);
    std::cout << "Trained on " << objects << " objects in " << images << " images.\n";
  });
}

}  // namespace changedet::cli
