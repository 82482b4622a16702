// What the `words` model sees in a photo: ORB features and object clusters.
#pragma once

#include <vector>

#include "changedet/vision/clusters.hpp"
#include "changedet/vision/image/area_resize.hpp"

namespace changedet::camera {

/// At most 2,000, found on the caller's thread.
words::Features orb_features(const FloatImage& image);

/// In the photo's pixels, or in fewer where it has over two million.
struct ParsedPhoto {
  words::Features features;
  std::vector<words::Cluster> objects;
};

ParsedPhoto parse_photo(const ImageView& photo);

}  // namespace changedet::camera
