// Sequence matching, for a drive whose poses are missing or wrong.
//
// Across seasons, one photo of the right place often scores like a look-alike. But look-alikes do
// not come in the order of the route. So photos that match one place after the next earn credit,
// which counts for the places that the next photo should show.
#pragma once

#include <algorithm>

#include "camera/models/place_model.hpp"
#include "camera/places/place_index.hpp"

namespace changedet::camera {

class PlaceSequence {
 public:
  /// The next photo should show this place, or one just after it.
  PlaceId first() const { return place_; }

  float credit_for(PlaceId place) const {
    return place_ <= place && place <= place_ + kLongestStep ? credit_ : 0;
  }

  /// Call once for each photo, with its best match. A place counts once however long the robot
  /// stays, since more photos of a look-alike prove nothing.
  void add(PlaceId place, float likeness) {
    const float earlier = credit_for(place), gain = likeness - kFaintlyAlike;
    const float credit =
        place > place_ ? earlier + gain : std::max(earlier + std::min(gain, 0.0F), gain);
    credit_ = std::clamp(credit, 0.0F, kUnmistakable);
    place_ = place;
  }

 private:
  static constexpr PlaceId kLongestStep = 2;

  PlaceId place_ = 0;
  float credit_ = 0;
};

}  // namespace changedet::camera
