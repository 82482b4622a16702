// The parts of a photo in which nothing is reported: what kept changing while the place was mapped,
// and what the user has ignored.
#pragma once

#include <algorithm>
#include <vector>

#include "camera/changes/detections.hpp"

namespace changedet::camera {

struct BlindSpots {
  Image unsteady;             ///< As `UnsteadyPixels::mask` gave it.
  std::vector<Boxf> ignored;  ///< In shares of the place's picture.

  /// A screen stays put in the place when the camera turns, and a burnt-in clock in the photo.
  bool is_unsteady(const Vec3f& in_photo, const Vec3f& in_place) const {
    return !unsteady.bytes.empty() && (value_at(unsteady, in_photo.x, in_photo.y) != 0 ||
                                       value_at(unsteady, in_place.x, in_place.y) != 0);
  }

  bool is_ignored(const Vec3f& in_place) const {
    return std::any_of(ignored.begin(), ignored.end(),
                       [&](const Boxf& box) { return box.contains(in_place); });
  }

  /// Takes out the flagged pixels and the features there. What sticks out is still reported.
  void apply(Comparison& comparison, const PhotoSize& size) const {
    if (unsteady.bytes.empty() && ignored.empty()) return;
    const Homography place_from_photo = comparison.photo_from_place.inverse();
    const auto is_blind = [&](const Vec3f& in_photo) {
      const Vec3f in_place = place_from_photo * in_photo;
      return is_unsteady(in_photo, in_place) || is_ignored(in_place);
    };
    Image& flagged = comparison.flagged;
    for (int y = 0; y < flagged.height; ++y) {
      for (int x = 0; x < flagged.width; ++x) {
        std::uint8_t& value = flagged.bytes[y * flagged.width + x];
        if (value != 0 && is_blind({(x + 0.5F) / flagged.width, (y + 0.5F) / flagged.height, 0}))
          value = 0;
      }
    }
    const auto lies_there = [&](const RankedFeature& feature) {
      return is_blind({feature.x / size.width, feature.y / size.height, 0});
    };
    auto& features = comparison.features;
    features.erase(std::remove_if(features.begin(), features.end(), lies_there), features.end());
  }
};

}  // namespace changedet::camera
