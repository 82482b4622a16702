// How long the camera has been near each place, and how long it has stood still there. A thing
// that drops out of a still view has left; one that drops out of a moving view has been passed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "camera/models/place_model.hpp"
#include "camera/places/place_index.hpp"

namespace changedet::camera {

/// Counts the photos that were compared, from 1.
using PhotoCount = std::uint64_t;

/// Long enough for a robot's cameras to take turns.
inline constexpr PhotoCount kRecentPhotos = 4;

/// False only if both poses are known, and farther apart than a standing robot sways.
inline bool may_be_one_spot(const std::optional<Pose>& a, const std::optional<Pose>& b) {
  constexpr double kSwayM = 0.1;
  return !a || !b || norm(a->translation - b->translation) <= kSwayM;
}

struct Viewpoint {
  std::optional<Pose> world_from_camera;
  Homography photo_from_place;

  bool is_same_as(const Viewpoint& other) const {
    constexpr float kShakeInPhoto = 0.06F;
    const Boxf a = photo_from_place * kWholePhoto, b = other.photo_from_place * kWholePhoto;
    return std::max(norm(a.min - b.min), norm(a.max - b.max)) <= kShakeInPhoto &&
           may_be_one_spot(world_from_camera, other.world_from_camera);
  }
};

struct Stay {
  PhotoCount arrived = 0, last = 0;  ///< Of this pass, which takes in the places beside it.
  PhotoCount still_since = 0;
  Viewpoint resting;
};

class Stays {
 public:
  /// The photo was at `places[0]`, whose stay is returned. The others are those beside it.
  const Stay& add(PhotoCount photo, const std::vector<PlaceRecord>& places,
                  const Viewpoint& viewpoint) {
    for (const PlaceRecord& place : places) {
      Stay& stay = stays_[place.id];
      if (stay.arrived == 0 || photo - stay.last > kRecentPhotos) stay = {photo, photo, 0, {}};
      stay.last = photo;
    }
    Stay& stay = stays_[places[0].id];
    if (stay.still_since == 0 || !viewpoint.is_same_as(stay.resting)) {
      stay.still_since = photo;
      stay.resting = viewpoint;
    }
    return stay;
  }

  bool is_near(PlaceId place, PhotoCount photo) const {
    return photo - stays_.at(place).last <= kRecentPhotos;
  }

 private:
  std::unordered_map<PlaceId, Stay> stays_;
};

}  // namespace changedet::camera
