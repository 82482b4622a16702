// Reads the position of any point type that has `.x`, `.x()` or `[0]`, and finds where it is
// stored.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "changedet/core/geometry.hpp"

namespace changedet {
namespace detail {

template <class Point, class = void>
inline constexpr bool kHasMembers = false;
template <class Point>
inline constexpr bool kHasMembers<Point, std::void_t<decltype(std::declval<Point>().x + 0)>> = true;

template <class Point, class = void>
inline constexpr bool kHasGetters = false;
template <class Point>
inline constexpr bool kHasGetters<Point, std::void_t<decltype(std::declval<Point>().x())>> = true;

template <class... Members>
using IfFloats = std::enable_if_t<(std::is_same_v<std::remove_const_t<Members>, float> && ...)>;

template <class Point, class = void>
inline constexpr bool kHasFloatMembers = false;
template <class Point>
inline constexpr bool
    kHasFloatMembers<Point, IfFloats<decltype(Point::x), decltype(Point::y), decltype(Point::z)>> =
        true;

// Having `[0]` is not enough: a vector or an Eigen map keeps its elements elsewhere.
template <class Point, class = void>
inline constexpr bool kIsFloatArray = false;
template <std::size_t N>
inline constexpr bool kIsFloatArray<float[N]> = N >= 3;
template <std::size_t N>
inline constexpr bool kIsFloatArray<std::array<float, N>> = N >= 3;
template <class Point>
inline constexpr bool kIsFloatArray<Point, IfFloats<typename Point::PlainObject::Scalar>> =
    std::is_base_of_v<typename Point::PlainObject, Point>&& Point::SizeAtCompileTime >= 3;

template <class Point, class = void>
inline constexpr bool kHasFloatPosition = false;
template <class Point>
inline constexpr bool kHasFloatPosition<Point, std::void_t<decltype(Point::position)>> =
    kHasFloatMembers<decltype(Point::position)> || kIsFloatArray<decltype(Point::position)>;

template <class Point>
std::array<const float*, 3> xyz_addresses(const Point& p) {
  if constexpr (kHasFloatMembers<Point>) {
    return {&p.x, &p.y, &p.z};
  } else if constexpr (kIsFloatArray<Point>) {
    return {&p[0], &p[1], &p[2]};
  } else {
    return xyz_addresses(p.position);
  }
}

}  // namespace detail

/// Whether a point holds its coordinates as floats within itself: as members x, y and z, as the
/// first elements of an array or a fixed-size Eigen vector, or in a member `position` of either
/// kind.
template <class Point>
inline constexpr bool kHoldsFloatXyz =
    detail::kHasFloatMembers<Point> || detail::kIsFloatArray<Point> ||
    detail::kHasFloatPosition<Point>;

template <class T = float, class Point>
constexpr Vec3<T> position_of(const Point& p) {
  if constexpr (detail::kHasGetters<Point>) {
    return {static_cast<T>(p.x()), static_cast<T>(p.y()), static_cast<T>(p.z())};
  } else if constexpr (detail::kHasMembers<Point>) {
    return {static_cast<T>(p.x), static_cast<T>(p.y), static_cast<T>(p.z)};
  } else {
    return {static_cast<T>(p[0]), static_cast<T>(p[1]), static_cast<T>(p[2])};
  }
}

}  // namespace changedet
