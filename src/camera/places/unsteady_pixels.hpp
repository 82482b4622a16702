// Learns which pixels of a still view keep changing, such as a burnt-in clock or a screen.
#pragma once

#include "changedet/core/image_view.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet::camera {

class UnsteadyPixels {
 public:
  /// Photos of one place, in order. Those that are not the very view of the first are left out.
  void add(const ImageView& photo);

  /// grey8, to be stretched over the photo: 255 where it kept changing. Empty if nothing did, or
  /// if the photos were too few to tell that from a passer-by.
  Image mask() const;

 private:
  FloatImage first_, previous_;  // The detail of each photo's log brightness.
  FloatImage changes_;           // For each cell, in how many of the steps it changed.
  int steps_ = 0;
};

}  // namespace changedet::camera
