// Where `changedet train` gets its labelled voxels: the user's logs, or the simulator.
#pragma once

#include <filesystem>
#include <vector>

#include "changedet/options.hpp"
#include "io/log.hpp"
#include "model/lidar_training.hpp"

namespace changedet::cli {

struct TrainingSources {
  /// Without `logs`, the simulator's sites are trained on. Without `held_out`, other sites or the
  /// last fifth of each log are held out.
  std::vector<std::filesystem::path> logs, held_out;
  std::uint64_t pairs = 40'000;  ///< To train on; a quarter as many are held out.
  Options options;
  io::LogOptions log_options;
};

struct TrainingData {
  TrainingSet training, held_out;
};

TrainingData gather_voxels(const TrainingSources& sources);

}  // namespace changedet::cli
