// Trains a lidar model on labelled logs or on the simulator, and measures it on held-out voxels.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/options.hpp"
#include "training/host.hpp"

namespace changedet::training {

struct TrainingPlan {
  /// Without `held_out`, other simulated sites or the
  /// last fifth of each log are held out.
  std::vector<std::filesystem::path> logs, held_out;
  std::uint64_t pairs = 40'000;  ///< To train on; a quarter as many are held out.
  bool compare_differences = false;
  Options options;
  bool simulated = false;  ///< With logs too, each gives half of the pairs.
};

struct TrainingResult {
  Bytes model;  ///< The model file's content.
  double c = 0, gamma = 0;
  std::size_t training_pairs = 0, held_out_pairs = 0;

  /// The share of held-out pairs that each classifier gets right: the new model, the one that the
  /// options name, and any that were compared. Empty if no pair was held out.
  std::vector<std::pair<std::string, double>> accuracies{};
};

TrainingResult train_model(const TrainingPlan& plan, const Host& host);

}  // namespace changedet::training
