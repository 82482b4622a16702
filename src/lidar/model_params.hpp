// The stages' parameters for a map's own model.
#pragma once

#include "changedet/lidar/params.hpp"
#include "model/lidar_model.hpp"

namespace changedet::lidar {

inline LidarParams params_for(const LidarOptions& options, double voxel_size_m,
                              const LidarModel& model) {
  LidarParams params(options, voxel_size_m);
  params.score.weights = model.scorer();
  return params;
}

}  // namespace changedet::lidar
