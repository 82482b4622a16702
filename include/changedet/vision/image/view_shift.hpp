// How one view of a place lies in another: a scale and a shift along each image axis.
#pragma once

#include "changedet/core/geometry.hpp"

namespace changedet {

/// Carries a point between two images, as x' = scale_x * x + shift_x, and the same for y.
/// Coordinates are shares of each image's width and height, so sizes need not agree.
struct ViewShift {
  float scale_x = 1, scale_y = 1;
  float shift_x = 0, shift_y = 0;

  ViewShift inverse() const {
    return {1 / scale_x, 1 / scale_y, -shift_x / scale_x, -shift_y / scale_y};
  }

  Vec3f operator*(const Vec3f& point) const {
    return {scale_x * point.x + shift_x, scale_y * point.y + shift_y, point.z};
  }
  Boxf operator*(const Boxf& box) const { return {*this * box.min, *this * box.max}; }
};

}  // namespace changedet
