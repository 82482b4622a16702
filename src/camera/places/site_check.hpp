// Whether a further drive, or another map, is of the site that a map shows at the same poses.
//
// Between leaves and snow, a dozen right places in a row can score like wrong ones. So the overlap
// is judged as a whole.
#pragma once

#include <algorithm>
#include <string>

#include "camera/models/place_model.hpp"
#include "camera/places/place_index.hpp"

namespace changedet::camera {

class SiteCheck {
 public:
  /// A visit that was taken at the pose of a place with the visits `known`.
  void compare(const PlaceModel& model, ByteView visit, const std::vector<Bytes>& known) {
    float best = 0;
    for (auto other = known.rbegin(); other != known.rend() && best < kUnmistakable; ++other) {
      best = std::max(best, model.likeness(visit, *other));
    }
    sum_ += std::min(best, kUnmistakable);  // One perfect match must not vouch for a whole drive.
    ++places_;
  }

  /// Throws `mismatch` if enough places were compared, and they look unrelated.
  void require_same_site() const {
    constexpr int kLeastPlaces = 3;
    constexpr double kLeastMean = 0.7;  // Other sites average about 0.5, and snow on leaves 1.
    if (places_ < kLeastPlaces || sum_ >= kLeastMean * places_) return;
    throw Error(ErrorCode::mismatch,
                "the photos at " + std::to_string(places_) +
                    " mapped places do not look like them; are they of this site, and in the same "
                    "world frame?");
  }

 private:
  double sum_ = 0;
  int places_ = 0;
};

}  // namespace changedet::camera
