// Converts between the C structs and the facade's. No point or pixel is copied.
#pragma once

#include <vector>

#include "boundary.hpp"
#include "changedet/changedet.hpp"

namespace changedet::capi {

template <class Enum>
Enum enum_from(std::int32_t value, Enum last, const char* name) {
  if (value < 0 || value > static_cast<int>(last)) {
    refuse(std::string(name) + " cannot be " + std::to_string(value));
  }
  return static_cast<Enum>(value);
}

template <class T>
Span<const T> span_from(const T* data, std::size_t count, const char* name) {
  if (count == 0) refuse(std::string("there are no ") + name);
  return {required(data, name), count};
}

Pose pose_from(const double* matrix, const char* name);
PointView from_c(const changedet_points& points);
Photo from_c(const changedet_photo& photo);
Box from_c(const changedet_box& box);

/// The scan borrows `images`, which this fills.
Scan from_c(const changedet_scan& scan, std::vector<CalibratedImage>& images);

changedet_box to_c(const Box& box);
changedet_image to_c(const Image& image);
changedet_change to_c(const Change& change);
std::vector<changedet_change> to_c(const std::vector<Change>& changes);

}  // namespace changedet::capi
