// Chooses which scans of a mapping drive the map keeps as range views.
#pragma once

#include <map>

#include "lidar/sweep.hpp"
#include "lidar/views.hpp"

namespace changedet::lidar {

class ViewKeeper {
 public:
  ViewKeeper(BlobStore& store, ViewLibrary& library) : store_(store), library_(library) {}

  void offer(const Sweep& sweep, const Pose& world_from_sensor, std::uint32_t lidar) {
    if (const auto held = held_.find(lidar); held != held_.end()) {
      if (held->second.station.is_near(world_from_sensor, kStillM, kStillRad)) {
        sweep.fill(scratch_);
        held->second.view.keep_farthest(scratch_);
        return;
      }
      write(held->second);
      held_.erase(held);
    }
    const Station station = Station::of(world_from_sensor, sweep.bearings);
    if (station.field == 0 || library_.covers(station)) return;
    Held& held = held_[lidar];
    held.station = station;
    sweep.fill(held.view);
  }

  void flush() {
    for (const auto& [lidar, held] : held_) write(held);
    held_.clear();
  }

 private:
  static constexpr double kStillM = 0.02, kStillRad = radians(0.1);

  /// A view waits while its lidar stands still, and gathers those scans.
  struct Held {
    Station station;
    RangeView view;
  };

  void write(const Held& held) { library_.add(store_, held.station, encode(held.view)); }

  BlobStore& store_;
  ViewLibrary& library_;
  std::map<std::uint32_t, Held> held_;
  RangeView scratch_;
};

}  // namespace changedet::lidar
