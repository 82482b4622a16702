// A borrowed buffer of points in any layout, aligned or not, such as a PointCloud2's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <type_traits>

#include "changedet/core/geometry.hpp"
#include "changedet/core/point_traits.hpp"

namespace changedet {

struct Rgb {
  std::uint8_t r = 0, g = 0, b = 0;
};

enum class ScalarType { float32, uint8, uint16, uint32, float64 };

struct PointView {
  static constexpr int kAbsent = -1;

  const void* data = nullptr;
  std::size_t count = 0;
  std::size_t stride = 12;                       ///< Bytes from one point to the next.
  int x_offset = 0, y_offset = 4, z_offset = 8;  ///< Of float32 fields, in bytes.
  int intensity_offset = kAbsent;                ///< Any scale: only its order matters.
  ScalarType intensity_type = ScalarType::float32;
  int colour_offset = kAbsent;  ///< Of the bytes blue, green, red, as PCL and ROS pack them.
  /// When each point was measured, in any unit: from the frame's stamp, or on its clock. Without
  /// it, a spinning lidar's azimuth serves.
  int time_offset = kAbsent;
  ScalarType time_type = ScalarType::float32;
  double time_origin = 0;  ///< Added to each time, so that a float can hold Unix times.

  /// Views a contiguous range of points, wherever x, y and z lie in each: see `kHoldsFloatXyz`.
  template <class Range>
  static PointView of(const Range& points, int intensity_offset = kAbsent) {
    using Point = std::remove_const_t<std::remove_reference_t<decltype(*std::data(points))>>;
    static_assert(kHoldsFloatXyz<Point>,
                  "PointView::of needs points with float members x, y and z. Convert doubles to "
                  "floats, and for any other layout set the view's offsets yourself.");
    PointView view{std::data(points), std::size(points), sizeof(Point)};
    view.intensity_offset = intensity_offset;
    if (view.count == 0) return view;
    // Measured on the first point, since offsetof does not allow base classes, which PCL has.
    const auto offset_of = [&view](const void* member) {
      return static_cast<int>(static_cast<const char*>(member) -
                              static_cast<const char*>(view.data));
    };
    const auto [x, y, z] = detail::xyz_addresses(*std::data(points));
    view.x_offset = offset_of(x);
    view.y_offset = offset_of(y);
    view.z_offset = offset_of(z);
    return view;
  }

  bool has_intensity() const { return intensity_offset != kAbsent; }
  bool has_colour() const { return colour_offset != kAbsent; }
  bool has_time() const { return time_offset != kAbsent; }

  Vec3f position(std::size_t i) const {
    return {field<float>(i, x_offset), field<float>(i, y_offset), field<float>(i, z_offset)};
  }

  float intensity(std::size_t i) const {
    return scalar<float>(i, intensity_offset, intensity_type);
  }

  double time(std::size_t i) const {
    return time_origin + scalar<double>(i, time_offset, time_type);
  }

  Rgb colour(std::size_t i) const {
    return {field<std::uint8_t>(i, colour_offset + 2), field<std::uint8_t>(i, colour_offset + 1),
            field<std::uint8_t>(i, colour_offset)};
  }

  template <class T>
  T scalar(std::size_t i, int offset, ScalarType type) const {
    switch (type) {
      case ScalarType::uint8:
        return field<std::uint8_t>(i, offset);
      case ScalarType::uint16:
        return field<std::uint16_t>(i, offset);
      case ScalarType::uint32:
        return static_cast<T>(field<std::uint32_t>(i, offset));
      case ScalarType::float64:
        return static_cast<T>(field<double>(i, offset));
      default:
        return field<float>(i, offset);
    }
  }

  template <class T>
  T field(std::size_t i, int offset) const {
    T value;
    std::memcpy(&value, static_cast<const char*>(data) + i * stride + offset, sizeof value);
    return value;
  }
};

}  // namespace changedet
