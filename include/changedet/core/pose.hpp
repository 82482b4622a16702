// Rigid transforms. Name each for both its frames: `world_from_sensor * point_in_sensor`.
#pragma once

#include <array>
#include <cmath>

#include "changedet/core/geometry.hpp"

namespace changedet {

template <class T>
struct Rigid {
  std::array<Vec3<T>, 3> rotation{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< Rows.
  Vec3<T> translation{};

  /// From the twelve numbers of a row-major 3x4 matrix, or the first twelve of a 4x4.
  static Rigid from_rows(const T* m) {
    return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}, {m[3], m[7], m[11]}};
  }

  /// From a quaternion of any nonzero length.
  static Rigid from_quaternion(T x, T y, T z, T w, const Vec3<T>& translation = {}) {
    const T s = 2 / (x * x + y * y + z * z + w * w);
    return {{{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)},
              {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)},
              {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)}}},
            translation};
  }

  static Rigid from_yaw(T yaw_rad, const Vec3<T>& translation = {}) {
    return from_quaternion(0, 0, std::sin(yaw_rad / 2), std::cos(yaw_rad / 2), translation);
  }

  static Rigid from_translation(const Vec3<T>& translation) { return from_yaw(0, translation); }

  std::array<T, 12> rows() const {
    const auto& [a, b, c] = rotation;
    return {a.x, a.y,           a.z, translation.x, b.x, b.y,
            b.z, translation.y, c.x, c.y,           c.z, translation.z};
  }

  Vec3<T> rotate(const Vec3<T>& v) const {
    return {dot(rotation[0], v), dot(rotation[1], v), dot(rotation[2], v)};
  }
  Vec3<T> unrotate(const Vec3<T>& v) const {
    return rotation[0] * v.x + rotation[1] * v.y + rotation[2] * v.z;
  }

  Vec3<T> operator*(const Vec3<T>& point) const { return rotate(point) + translation; }
  Rigid operator*(const Rigid& b) const {
    return {{b.unrotate(rotation[0]), b.unrotate(rotation[1]), b.unrotate(rotation[2])},
            *this * b.translation};
  }

  Rigid inverse() const {
    return {{rotate({1, 0, 0}), rotate({0, 1, 0}), rotate({0, 0, 1})}, -unrotate(translation)};
  }

  T angle_rad() const {
    const T cosine = (rotation[0].x + rotation[1].y + rotation[2].z - 1) / 2;
    return std::acos(std::clamp<T>(cosine, -1, 1));
  }

  /// Finite, orthonormal and right-handed, to within what a text file's rounding leaves.
  bool is_rigid(T tolerance = T(2e-3)) const {
    const auto& [a, b, c] = rotation;
    return is_finite(translation) && std::abs(norm(a) - 1) < tolerance &&
           std::abs(norm(b) - 1) < tolerance && std::abs(dot(a, b)) < tolerance &&
           norm(cross(a, b) - c) < tolerance;
  }

  /// Rounded rotations, and long products of them, drift from rigid.
  Rigid orthonormalised() const {
    const Vec3<T> x = rotation[0] / norm(rotation[0]), across = cross(x, rotation[1]);
    const Vec3<T> z = across / norm(across);
    return {{x, cross(z, x), z}, translation};
  }

  template <class U>
  Rigid<U> cast() const {
    return {{rotation[0].template cast<U>(), rotation[1].template cast<U>(),
             rotation[2].template cast<U>()},
            translation.template cast<U>()};
  }
};

using Pose = Rigid<double>;
using Posef = Rigid<float>;

}  // namespace changedet
