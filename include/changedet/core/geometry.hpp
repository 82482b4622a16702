// Vectors and boxes as plain structs, whose layout no compiler flag changes.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace changedet {

inline constexpr double kPi = 3.14159265358979323846;

constexpr double radians(double degrees) { return degrees * kPi / 180; }

template <class T>
constexpr T square(T value) {
  return value * value;
}

/// `std::max` and `std::min` by arithmetic, for finite values of like size. Theirs is a branch,
/// which keeps a loop from being vectorised.
inline float larger(float a, float b) { return (a + b + std::abs(a - b)) / 2; }
inline float smaller(float a, float b) { return (a + b - std::abs(a - b)) / 2; }

template <class T>
struct Vec3 {
  T x{}, y{}, z{};

  template <class U>
  constexpr Vec3<U> cast() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  constexpr Vec3& operator+=(const Vec3& v) { return *this = *this + v; }

  friend constexpr Vec3 operator+(const Vec3& a, const Vec3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Vec3 operator-(const Vec3& a, const Vec3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend constexpr Vec3 operator-(const Vec3& v) { return {-v.x, -v.y, -v.z}; }
  friend constexpr Vec3 operator*(const Vec3& v, T s) { return {v.x * s, v.y * s, v.z * s}; }
  friend constexpr Vec3 operator/(const Vec3& v, T s) { return {v.x / s, v.y / s, v.z / s}; }
  friend constexpr bool operator==(const Vec3& a, const Vec3& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
  friend constexpr bool operator!=(const Vec3& a, const Vec3& b) { return !(a == b); }

  friend constexpr T dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend constexpr T squared_norm(const Vec3& v) { return dot(v, v); }
  friend T norm(const Vec3& v) { return std::sqrt(dot(v, v)); }
  friend bool is_finite(const Vec3& v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
  }
};

using Vec3i = Vec3<int>;
using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;

/// An axis-aligned box. It starts empty.
template <class T>
struct Box3 {
  static constexpr T kHuge = std::numeric_limits<T>::max();
  Vec3<T> min{kHuge, kHuge, kHuge};
  Vec3<T> max{-kHuge, -kHuge, -kHuge};

  bool empty() const { return min.x > max.x || min.y > max.y || min.z > max.z; }
  Vec3<T> centre() const { return (min + max) / 2; }
  Vec3<T> size() const { return max - min; }

  void extend(const Vec3<T>& p) {
    min = {std::min(min.x, p.x), std::min(min.y, p.y), std::min(min.z, p.z)};
    max = {std::max(max.x, p.x), std::max(max.y, p.y), std::max(max.z, p.z)};
  }
  Box3 grown(T margin) const {
    const Vec3<T> step{margin, margin, margin};
    return {min - step, max + step};
  }
  Box3 within(const Box3& b) const {
    return {{std::max(min.x, b.min.x), std::max(min.y, b.min.y), std::max(min.z, b.min.z)},
            {std::min(max.x, b.max.x), std::min(max.y, b.max.y), std::min(max.z, b.max.z)}};
  }
  bool contains(const Vec3<T>& p) const { return overlaps({p, p}); }
  bool overlaps(const Box3& b) const {
    return min.x <= b.max.x && b.min.x <= max.x && min.y <= b.max.y && b.min.y <= max.y &&
           min.z <= b.max.z && b.min.z <= max.z;
  }
};

using Box = Box3<double>;
using Boxf = Box3<float>;

}  // namespace changedet
