// Decides which place a photo shows: by its pose while the picture bears that out, else by sight.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pipeline/camera/atlas.hpp"
#include "pipeline/camera/place_cache.hpp"
#include "pipeline/camera/place_model.hpp"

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
  Locator(const Atlas& atlas, const PlaceModel& model, Workers& workers, double budget_mb);

  /// Throws `invalid_argument` if the photo has another shape than the places it could show.
  Location locate(const PlainPhoto& photo, const std::optional<Pose>& pose, const Query& query);

  /// By sight alone, among the places before `end`.
  Location recognise(const PlainPhoto& photo, const Query& query, PlaceId end);

  /// The place itself, and those beside it on the route.
  std::vector<PlaceRecord> around(const PlaceRecord& place) const;

 private:
  std::vector<PlaceRecord> places_at(const Pose& pose, const PhotoSize& size) const;
  Location most_alike(const std::vector<PlaceRecord>& places, const Query& query);
  Location search(const PlainPhoto& photo, const Query& query, PlaceId end, bool in_part);
  bool bears_out_pose(float likeness) const;
  Location settle(Location location);
  void look_ahead(const PlaceRecord& place);
  void require_shape(const PhotoSize& size);

  const Atlas& atlas_;
  Workers& workers_;
  PlaceCache cache_;
  std::optional<PlaceRecord> last_;    // Where the previous photo was, if it was found.
  float typical_ = kUnrelated;         // A running mean of this drive's likeness.
  bool poses_hold_ = false;            // The last photo that was found was found by its pose.
  Vec3d direction_;                    // Of travel between places; zero until it is known.
  std::optional<PlaceId> next_slice_;  // Set while searches fail.
  std::optional<PhotoSize> known_shape_;
};

}  // namespace changedet::camera
