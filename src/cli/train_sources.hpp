// Where `changedet train` gets its labelled voxels: the user's logs, or the simulator.
#pragma once

#include <filesystem>
#include <vector>

#include "changedet/options.hpp"
#include "io/log.hpp"
#include "model/lidar_training.hpp"

namespace changedet::cli {

struct TrainingData {
  TrainingSet training, held_out;
};

/// With no `held_out` logs, the last fifth of each log is held out.
TrainingData labelled_voxels(const std::vector<std::filesystem::path>& logs,
                             const std::vector<std::filesystem::path>& held_out,
                             const Options& options, const io::LogOptions& log_options);

/// Different sites for the two sets, unless `held_out` logs are given.
TrainingData simulated_voxels(const std::vector<std::filesystem::path>& held_out,
                              const Options& options, const io::LogOptions& log_options);

}  // namespace changedet::cli
