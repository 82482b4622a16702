// Keeps the places around the robot decompressed, and works on those ahead while it waits.
// What a place holds never depends on who decompressed it or when, so neither does a result.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "camera/models/place_model.hpp"
#include "camera/places/place_index.hpp"

namespace changedet::camera {

/// One thread calls it. The index, model and workers outlive it.
class PlaceCache {
 public:
  PlaceCache(const PlaceIndex& index, const PlaceModel& model, Workers& workers, double budget_mb);
  PlaceCache(const PlaceCache&) = delete;
  PlaceCache& operator=(const PlaceCache&) = delete;
  ~PlaceCache();

  /// Decompresses it now, unless that is done or under way. It is kept if the budget allows.
  std::shared_ptr<const Place> get(PlaceId id);

  /// Drops every other place, and starts on as many of these as the budget holds, in order.
  void keep(const std::vector<PlaceId>& ids);

 private:
  struct Slot;

  bool has_room_beyond(std::size_t places) const;
  std::shared_ptr<Slot> make_slot(PlaceId id) const;

  const PlaceIndex& index_;
  const PlaceModel& model_;
  Workers& workers_;
  std::size_t budget_bytes_;
  std::size_t largest_bytes_ = 0;  // What a place that is not ready yet is assumed to take.
  std::map<PlaceId, std::shared_ptr<Slot>> slots_;
};

}  // namespace changedet::camera
