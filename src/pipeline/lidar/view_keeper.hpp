// Chooses which scans of a mapping drive the map keeps as range views.
#pragma once

#include <map>

#include "pipeline/lidar/sweep.hpp"
#include "pipeline/lidar/views.hpp"

namespace changedet::lidar {

class ViewKeeper {
 public:
  ViewKeeper(BlobStore& store, ViewLibrary& library) : store_(store), library_(library) {}

  void offer(const Sweep& sweep, const Pose& world_from_sensor, std::uint32_t lidar) {
    if (const auto held = held_.find(lidar); held != held_.end()) {
      if (is_near(held->second.pose, world_from_sensor, kStillM, kStillRad)) {
        sweep.fill(scratch_);
        held->second.view.keep_farthest(scratch_);
        return;
      }
      write(held->second);
      held_.erase(held);
    }
    if (is_covered(world_from_sensor, sweep.returns)) return;
    Held& held = held_[lidar];
    held.pose = world_from_sensor;
    sweep.fill(held.view);
  }

  void flush() {
    for (const auto& [lidar, held] : held_) write(held);
    held_.clear();
  }

 private:
  static constexpr double kStillM = 0.02, kStillRad = radians(0.1);
  /// Views are spaced by their size, so a sparse lidar keeps more and each costs about the same.
  static constexpr double kPointsPerMetre = 40'000;
  static constexpr double kLeastSpacingM = 1, kMostSpacingM = 4, kNewHeadingRad = radians(30);

  /// A view waits while its lidar stands still, and gathers those scans.
  struct Held {
    Pose pose;
    RangeView view;
  };

  static bool is_near(const Pose& a, const Pose& b, double metres, double angle_rad) {
    return norm(a.translation - b.translation) < metres &&
           (a.inverse() * b).angle_rad() < angle_rad;
  }

  bool is_covered(const Pose& pose, std::size_t points) {
    const double spacing_m =
        std::clamp(static_cast<double>(points) / kPointsPerMetre, kLeastSpacingM, kMostSpacingM);
    for (const Pose& station :
         library_.stations_near(pose.translation, static_cast<float>(spacing_m))) {
      if (is_near(station, pose, spacing_m, kNewHeadingRad)) return true;
    }
    return false;
  }

  void write(const Held& held) { library_.add(store_, held.pose, encode(held.view)); }

  BlobStore& store_;
  ViewLibrary& library_;
  std::map<std::uint32_t, Held> held_;
  RangeView scratch_;
};

}  // namespace changedet::lidar
