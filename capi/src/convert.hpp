// Converts between the C structs and the facade's. No point or pixel is copied.
#pragma once

#include <array>
#include <deque>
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
  return {count == 0 ? data : required(data, name), count};
}

/// Not NULL, which `memcpy` and Rust's slices forbid even for an empty array.
template <class T>
const T* empty_array() {
  static const T kNone{};
  return &kNone;
}

template <class T>
const T* array_of(const std::vector<T>& values) {
  return values.empty() ? empty_array<T>() : values.data();
}

Pose pose_from(const double* matrix, const char* name);
PointView from_c(const changedet_points& points);
Photo photo_from(const changedet_photo* given);
std::optional<double> time_from(const changedet_timing* timing);
Box from_c(const changedet_box& box);

/// The scan borrows `images`, which this fills.
Scan scan_from(const changedet_scan* given, std::vector<CalibratedImage>& images);

changedet_box to_c(const Box& box);
changedet_image to_c(const Image& image);
changedet_patch to_c(const Patch& patch);
changedet_blocked_sector to_c(const BlockedSector& sector);
std::array<double, 16> to_c(const Pose& pose);

/// Owns the footprints and paths that converted changes point to.
using Coordinates = std::deque<std::vector<double>>;

changedet_change to_c(const Change& change, Coordinates& store);
changedet_track to_c(const Passer& passer, Coordinates& store);
changedet_event to_c(const Event& event, Coordinates& store);
changedet_marked to_c(const MarkedChange& marked, Coordinates& store);
changedet_track track_of(const Change& change, Coordinates& store);

/// An array of C structs, with the coordinates that they point to.
template <class CType>
class LentList {
 public:
  template <class Item>
  const std::vector<CType>& assign(const std::vector<Item>& items,
                                   CType (*convert)(const Item&, Coordinates&) = to_c) {
    items_.clear();
    store_.clear();
    for (const Item& item : items) items_.push_back(convert(item, store_));
    return items_;
  }

 private:
  std::vector<CType> items_;
  Coordinates store_;
};

/// Clears both outputs, and then points them at the vector that `fill` returns.
template <class T, class Fill>
void lend_array(const T** values, std::size_t* count, const char* name, const Fill& fill) {
  cleared(values, name);
  cleared(count, "count");
  const std::vector<T>& filled = fill();
  *values = array_of(filled);
  *count = filled.size();
}

}  // namespace changedet::capi
