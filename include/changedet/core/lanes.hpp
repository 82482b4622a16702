// A `Vec3` in one vector register, for loops that take a point at a time. The last lane is zero.
#pragma once

#include <cstdint>

#include "changedet/core/geometry.hpp"

namespace changedet {

using Float4 [[gnu::vector_size(16)]] = float;
using Int4 [[gnu::vector_size(16)]] = std::int32_t;

inline Float4 lanes_of(const Vec3f& v) { return Float4{v.x, v.y, v.z, 0}; }
inline Int4 lanes_of(const Vec3i& v) { return Int4{v.x, v.y, v.z, 0}; }
inline Vec3f vec_of(Float4 v) { return {v[0], v[1], v[2]}; }

inline float squared_norm(Float4 v) {
  const Float4 squares = v * v;
  return squares[0] + squares[1] + squares[2];
}

}  // namespace changedet
