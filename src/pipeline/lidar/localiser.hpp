// Corrects the given poses against the map, and says when it cannot.
#pragma once

#include <optional>
#include <vector>

#include "changedet/core/results.hpp"
#include "pipeline/lidar/local_map.hpp"
#include "pipeline/lidar/sweep.hpp"

namespace changedet::lidar {

struct Fix {
  FrameStatus status = FrameStatus::lost;
  Pose map_from_sensor;
};

class Localiser {
 public:
  /// Where the last correction puts a given pose.
  Pose predict(const Pose& world_from_sensor) const { return map_from_world_ * world_from_sensor; }

  /// `map` must be focused on the prediction.
  Fix locate(const Sweep& sweep, const Pose& world_from_sensor, const LocalMap& map,
             Workers& workers);

  /// Corrects nothing, but still knows an empty scan and an unmapped place.
  static Fix take_as_given(const Sweep& sweep, const Pose& world_from_sensor, const LocalMap& map);

  /// The last fix proved wrong, so the next scan is sought afresh.
  void distrust() { usual_share_.reset(); }

 private:
  Pose map_from_world_;
  std::optional<float> usual_share_;  // Of the scene that has fitted lately.
};

}  // namespace changedet::lidar
