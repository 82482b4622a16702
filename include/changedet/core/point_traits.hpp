// Reads the position of any point type that has `.x`, `.x()` or `[0]`.
#pragma once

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

}  // namespace detail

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
