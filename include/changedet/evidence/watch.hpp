// Counts a drive's rays at the spots of changes that an earlier drive found. A change that is no
// longer reported is resolved only if its spots were seen, and seen to be as the map has them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/evidence/rays/placed_scan.hpp"

namespace changedet {

class ChangeWatches {
 public:
  /// `spots` lie on what had appeared, altered or disappeared, in the map's frame.
  void add(std::uint64_t id, ChangeKind kind, const std::vector<Vec3d>& spots) {
    constexpr std::size_t kMostSpots = 48;
    Watch& watch = watches_[id];
    watch.kind = kind;
    for (std::size_t i = 0; i < spots.size(); i += spots.size() / kMostSpots + 1)
      watch.spots.push_back({spots[i], {}});
  }

  void count(const PlacedScan& scan) {
    for (auto& [id, watch] : watches_) {
      for (Spot& spot : watch.spots) {
        if (norm(spot.position - scan.map_from_sensor.translation) > scan.view->reach_m()) continue;
        const Lattice::Place place = scan.lattice.place_of(scan.lattice.to_local(spot.position));
        Surfel surfel;
        surfel.key = place.key;
        surfel.voxel.offset = place.offset;
        surfel.farthest = UINT8_MAX;
        spot.counts.add(scan.outcome(surfel));
      }
    }
  }

  /// What had appeared must be passed through, and what had gone must be hit. What was altered is
  /// hit or passed either way, so it is enough that it was seen.
  bool is_as_mapped(std::uint64_t id) const {
    const auto found = watches_.find(id);
    if (found == watches_.end()) return false;
    const Watch& watch = found->second;
    const auto agrees = [&](const Spot& spot) {
      const int lead = spot.counts.hits - spot.counts.passes - spot.counts.brackets;
      if (watch.kind == ChangeKind::altered) return spot.counts.any();
      return watch.kind == ChangeKind::appeared ? lead < 0 : lead > 0;
    };
    // A third, since a thing's foot touches the floor and its far side may be hidden.
    return 3 * static_cast<std::size_t>(
                   std::count_if(watch.spots.begin(), watch.spots.end(), agrees)) >
           watch.spots.size();
  }

 private:
  struct Spot {
    Vec3d position;
    RayCounts counts;
  };
  struct Watch {
    ChangeKind kind = ChangeKind::appeared;
    std::vector<Spot> spots;
  };

  std::map<std::uint64_t, Watch> watches_;
};

}  // namespace changedet
