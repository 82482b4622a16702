// Corrects the given poses against the map, and says when it cannot.
#pragma once

#include <optional>

#include "changedet/core/results.hpp"
#include "lidar/local_map.hpp"
#include "lidar/sweep.hpp"

namespace changedet::lidar {

struct Fix {
  FrameStatus status = FrameStatus::lost;
  Pose map_from_sensor;
  /// Most of what stands in view is not in the map: a large arrival, or another place.
  bool by_ground_alone = false;
  bool is_fresh = false;  ///< It does not follow on from the last scan's.
};

/// Counts of the voxels above the ground, once a scan has been compared with the map.
struct Tally {
  std::size_t agreeing = 0, arrivals = 0, departures = 0;

  /// Level ground fits anywhere and a street fits itself when slid along, so a wrong fix can pass
  /// alignment. It shows here.
  bool contradicts(const Fix& fix) const {
    const bool flood = arrivals + departures > 4 * agreeing + 3000;
    // A large arrival hides the map's structure, but does not take it away.
    const bool elsewhere = fix.by_ground_alone && departures > agreeing / 4 + 20;
    // What has slid is both missing and new.
    const bool slid = fix.is_fresh && arrivals * departures > square(agreeing * 3 / 5 + 200);
    return flood || elsewhere || slid;
  }
};

/// Both ways to a fix leave `map` focused on it.
class Localiser {
 public:
  explicit Localiser(double voxel_size_m) : voxel_size_m_(voxel_size_m) {}

  Fix locate(const Sweep& sweep, const Pose& world_from_sensor, LocalMap& map, Workers& workers);

  /// Corrects nothing, but still knows an empty scan and an unmapped place.
  Fix take_as_given(const Sweep& sweep, const Pose& world_from_sensor, LocalMap& map,
                    Workers& workers) const;

  /// The last fix proved wrong, so the next scan is sought afresh.
  void distrust() { usual_share_.reset(); }

 private:
  void focus(LocalMap& map, const Pose& pose, const Sweep& sweep, Workers& workers) const {
    map.focus(Lattice::near(voxel_size_m_, pose.translation), sweep.max_range_m, workers);
  }
  Fix locate_near(const Pose& guess, const Pose& given, const Sweep& sweep, LocalMap& map,
                  Workers& workers);

  double voxel_size_m_;
  Pose map_from_world_;               // The last correction.
  std::optional<float> usual_share_;  // Of the scene that has fitted lately.
};

}  // namespace changedet::lidar
