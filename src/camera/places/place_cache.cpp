#include "camera/places/place_cache.hpp"

#include <algorithm>
#include <exception>
#include <functional>
#include <mutex>

namespace changedet::camera {

/// Shared with a background job, which may start after the cache is gone.
struct PlaceCache::Slot {
  std::shared_ptr<const Place> load() {
    const std::lock_guard lock(mutex);
    if (!place && decompress) place = decompress();
    return place;
  }

  /// Waits for a job that is under way, and leaves a later one nothing to do.
  void close() {
    const std::lock_guard lock(mutex);
    decompress = nullptr;
    place.reset();
  }

  std::mutex mutex;
  std::function<std::unique_ptr<Place>()> decompress;
  std::shared_ptr<const Place> place;
};

PlaceCache::PlaceCache(const PlaceIndex& index, const PlaceModel& model, Workers& workers,
                       double budget_mb)
    : index_(index),
      model_(model),
      workers_(workers),
      budget_bytes_(static_cast<std::size_t>(budget_mb * 1e6)) {}

PlaceCache::~PlaceCache() {
  for (const auto& entry : slots_) entry.second->close();
}

std::shared_ptr<const Place> PlaceCache::get(PlaceId id) {
  const auto found = slots_.find(id);
  const auto slot = found != slots_.end() ? found->second : make_slot(id);
  auto place = slot->load();
  largest_bytes_ = std::max(largest_bytes_, place->memory_bytes());
  if (has_room_beyond(slots_.size())) slots_.emplace(id, slot);
  return place;
}

void PlaceCache::keep(const std::vector<PlaceId>& ids) {
  std::vector<PlaceId> wanted;
  const auto is_wanted = [&](PlaceId id) {
    return std::count(wanted.begin(), wanted.end(), id) > 0;
  };
  for (const PlaceId id : ids) {
    if (!is_wanted(id) && has_room_beyond(wanted.size())) wanted.push_back(id);
  }
  for (auto slot = slots_.begin(); slot != slots_.end();) {
    if (is_wanted(slot->first)) {
      ++slot;
    } else {
      slot->second->close();
      slot = slots_.erase(slot);
    }
  }
  for (const PlaceId id : wanted) {
    const auto [entry, added] = slots_.emplace(id, make_slot(id));
    if (!added) continue;
    workers_.offer([slot = entry->second] {
      try {
        slot->load();
      } catch (const std::exception&) {
        // `get` meets the same failure, and reports it with the photo that needs the place.
      }
    });
  }
}

bool PlaceCache::has_room_beyond(std::size_t places) const {
  return largest_bytes_ > 0 && (places + 1) * largest_bytes_ <= budget_bytes_;
}

std::shared_ptr<PlaceCache::Slot> PlaceCache::make_slot(PlaceId id) const {
  auto slot = std::make_shared<Slot>();
  slot->decompress = [this, id] { return model_.decompress(index_.visits(id)); };
  return slot;
}

}  // namespace changedet::camera
