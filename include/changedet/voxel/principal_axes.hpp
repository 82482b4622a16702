// The eigenvalues and eigenvectors of a 3x3 covariance, in closed form (Smith, CACM 1961). It runs
// for every surfel, so unlike Eigen's it calls no trigonometric function.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "changedet/core/geometry.hpp"

namespace changedet {

struct SymmetricMatrix {
  Vec3f diagonal, products;  ///< The latter are xy, xz and yz.
};

/// From the least eigenvalue up.
struct PrincipalAxes {
  Vec3f values;
  std::array<Vec3f, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

namespace detail {

/// 2 cos(acos(r) / 3) for r from 0 to 1: the greatest root of x^3 - 3x - 2r.
inline double greatest_root(double r) {
  const double x = 1.732184 + r * (0.330434 + r * (-0.081268 + r * 0.018751));
  return x - (x * (x * x - 3) - 2 * r) / (3 * (x * x - 1));  // A step of Newton's method.
}

/// A vector, not of unit length, that the rows of a matrix of rank two all lie across.
inline Vec3d null_vector(const Vec3d& d, const Vec3d& o) {
  // Each row of the adjugate is a multiple of it, and the longest has the greatest diagonal entry.
  const double xy = o.y * o.z - o.x * d.z, xz = o.x * o.z - o.y * d.y, yz = o.x * o.y - d.x * o.z;
  const std::array<Vec3d, 3> rows{{{d.y * d.z - square(o.z), xy, xz},
                                   {xy, d.x * d.z - square(o.y), yz},
                                   {xz, yz, d.x * d.y - square(o.x)}}};
  const double x = std::abs(rows[0].x), y = std::abs(rows[1].y), z = std::abs(rows[2].z);
  const int is_z = static_cast<int>(z > std::max(x, y));
  return rows[2 * is_z + (static_cast<int>(y > x) & ~is_z)];
}

}  // namespace detail

/// The eigenvalue that is farthest from the others is well conditioned, so its vector is found
/// first. The other two are then a problem in the plane across it.
inline PrincipalAxes principal_axes(const SymmetricMatrix& matrix) {
  const Vec3d o = matrix.products.cast<double>();
  Vec3d d = matrix.diagonal.cast<double>();
  const double mean = (d.x + d.y + d.z) * (1.0 / 3);
  d = d - Vec3d{mean, mean, mean};
  const double scale = std::sqrt((squared_norm(d) + 2 * squared_norm(o)) * (1.0 / 6));
  constexpr double kRounding = 1e-7;
  if (!(scale > kRounding * std::abs(mean))) return {Vec3d{mean, mean, mean}.cast<float>()};
  const double determinant = d.x * (d.y * d.z - square(o.z)) - o.x * (o.x * d.z - o.y * o.z) +
                             o.y * (o.x * o.z - d.y * o.y);
  const double apart = std::copysign(
      scale * detail::greatest_root(std::abs(determinant) / (2 * scale * square(scale))),
      determinant);
  Vec3d axis = detail::null_vector(d - Vec3d{apart, apart, apart}, o);
  axis = axis * (1 / norm(axis));

  // A basis of that plane (Duff et al., JCGT 2017), and the matrix in it.
  const double side = std::copysign(1.0, axis.z), k = -1 / (side + axis.z),
               xy = axis.x * axis.y * k;
  const Vec3d u{1 + side * square(axis.x) * k, side * xy, -side * axis.x},
      v{xy, side + square(axis.y) * k, -axis.y};
  const Vec3d of_u{dot({d.x, o.x, o.y}, u), dot({o.x, d.y, o.z}, u), dot({o.y, o.z, d.z}, u)};
  const double middle = -apart / 2, half = dot(of_u, u) - middle, mixed = dot(of_u, v),
               radius = std::sqrt(square(half) + square(mixed));
  const double along = std::abs(half) + radius + kRounding * kRounding * scale;
  const bool is_u = half >= 0;
  Vec3d high = u * (is_u ? along : mixed) + v * (is_u ? mixed : along);
  high = high * (1 / std::sqrt(square(along) + square(mixed)));

  PrincipalAxes found;
  std::array<float, 3> values{};
  const int first = static_cast<int>(apart < 0), own = 2 - 2 * first;
  values[own] = static_cast<float>(mean + apart);
  values[first] = static_cast<float>(mean + middle - radius);
  values[first + 1] = static_cast<float>(mean + middle + radius);
  found.axes[own] = axis.cast<float>();
  found.axes[first] = cross(axis, high).cast<float>();
  found.axes[first + 1] = high.cast<float>();
  found.values = {values[0], values[1], values[2]};
  return found;
}

}  // namespace changedet
