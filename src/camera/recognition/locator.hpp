// Decides which place a photo shows: by its pose while the picture bears that out, else by sight.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "camera/models/place_model.hpp"
#include "camera/places/place_cache.hpp"
#include "camera/places/place_index.hpp"
#include "camera/recognition/place_sequence.hpp"
#include "camera/recognition/pose_trust.hpp"

namespace changedet::camera {

struct Location {
  FrameStatus status = FrameStatus::unmapped;
  PlaceRecord record;  ///< This and the rest hold only if the status is `ok`.
  std::shared_ptr<const Place> place;
  float likeness = 0;
};

/// Follows one drive. Its arguments outlive it.
class Locator {
 public:
  Locator(const PlaceIndex& index, const PlaceModel& model, Workers& workers, double budget_mb);

  Location locate(const PlainPhoto& photo, const std::optional<Pose>& pose, const Query& query);

  /// By sight alone, among the places before `end`.
  Location recognise(const PlainPhoto& photo, const Query& query, PlaceId end);

 private:
  Location most_alike(const std::vector<PlaceRecord>& places, const Query& query);
  Location by_pose(const std::vector<PlaceRecord>& places, const Query& query);
  Location by_sight(const PlainPhoto& photo, const Query& query, PlaceId end, bool in_part);
  std::vector<PlaceRecord> candidates_for(const PlainPhoto& photo, const Query& query, PlaceId end,
                                          bool in_part);
  Location climb(Location start, const Query& query, PlaceId end);
  float aliasing_of_route(const PlaceRecord& place, const Query& query);
  Location remember(Location location);

  const PlaceIndex& index_;
  const PlaceModel& model_;
  Workers& workers_;
  PlaceCache cache_;
  PoseTrust trust_;
  PlaceSequence sequence_;
  bool steady_ = false;                // The previous photo was where its pose said.
  float aliasing_ = 0;                 // As last measured; it is taken off every likeness.
  Location last_;                      // Of the previous photo, without its place.
  Vec3d direction_;                    // Of travel between places; zero until it is known.
  std::optional<PlaceId> next_slice_;  // Set while searches fail.
};

}  // namespace changedet::camera
