// Converts between the C structs and the facade's. No point or pixel is copied.
#pragma once

#include <array>
#include <optional>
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
Photo from_c(const changedet_photo& photo, const changedet_timing* timing);
std::optional<double> time_from(const changedet_timing* timing);
Box from_c(const changedet_box& box);

/// The scan borrows `images`, which this fills.
Scan from_c(const changedet_scan& scan, const changedet_timing* timing,
            std::vector<CalibratedImage>& images);

changedet_box to_c(const Box& box);
changedet_image to_c(const Image& image);
changedet_change to_c(const Change& change);
changedet_event to_c(const Event& event);
changedet_marked to_c(const MarkedChange& marked);
changedet_blocked_sector to_c(const BlockedSector& sector);
std::array<double, 16> to_c(const Pose& pose);
changedet_track track_of(const Change& change);

/// The track borrows the passer's path.
changedet_track to_c(const Passer& passer);

template <class T>
auto to_c(const std::vector<T>& values) {
  std::vector<decltype(to_c(values.front()))> converted;
  converted.reserve(values.size());
  for (const T& value : values) converted.push_back(to_c(value));
  return converted;
}

std::vector<changedet_track> tracks_of(const std::vector<Change>& changes);

/// Clears both outputs, and then points them at the vector that `fill` returns.
template <class T, class Fill>
void lend_array(const T** values, std::size_t* count, const char* name, const Fill& fill) {
  cleared(values, name);
  cleared(count, "count");
  const std::vector<T>& filled = fill();
  *values = filled.data();
  *count = filled.size();
}

}  // namespace changedet::capi
