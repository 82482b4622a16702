// How one view of a place lies in another, as a projective map of the image plane.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "changedet/vision/image/float_image.hpp"

namespace changedet {

/// Carries a point between two images, as x' ~ H (x, y, 1). Like `ViewShift`, it works in shares
/// of each image's width and height.
struct Homography {
  std::array<Vec3f, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  Homography() = default;
  Homography(const Vec3f& x, const Vec3f& y, const Vec3f& w) : rows{x, y, w} {}
  Homography(const ViewShift& shift)  // NOLINT(google-explicit-constructor): it is a special case.
      : rows{{{shift.scale_x, 0, shift.shift_x}, {0, shift.scale_y, shift.shift_y}, {0, 0, 1}}} {}

  Homography inverse() const {
    const Vec3f a = cross(rows[1], rows[2]), b = cross(rows[2], rows[0]),
                c = cross(rows[0], rows[1]);
    const float determinant = dot(rows[0], a);
    return {Vec3f{a.x, b.x, c.x} / determinant, Vec3f{a.y, b.y, c.y} / determinant,
            Vec3f{a.z, b.z, c.z} / determinant};
  }

  /// A point beyond the horizon is carried far outside the image.
  Vec3f operator*(const Vec3f& point) const {
    constexpr float kLeastDepth = 0.05F;
    const Vec3f from{point.x, point.y, 1};
    const float depth = std::max(dot(rows[2], from), kLeastDepth);
    return {dot(rows[0], from) / depth, dot(rows[1], from) / depth, point.z};
  }

  /// The bounds of its four corners.
  Boxf operator*(const Boxf& box) const {
    Boxf bounds;
    for (const float y : {box.min.y, box.max.y}) {
      for (const float x : {box.min.x, box.max.x}) bounds.extend(*this * Vec3f{x, y, 0});
    }
    return bounds;
  }

  Homography operator*(const Homography& first) const {
    const auto mixed = [&](const Vec3f& row) {
      return first.rows[0] * row.x + first.rows[1] * row.y + first.rows[2] * row.z;
    };
    return {mixed(rows[0]), mixed(rows[1]), mixed(rows[2])};
  }
};

/// From the column and row of a sample of `plane` to shares of the image.
inline Homography shares_from_samples(const FloatImage& plane) {
  const float x = 1 / static_cast<float>(plane.width), y = 1 / static_cast<float>(plane.height);
  return ViewShift{x, y, x / 2, y / 2};
}

/// Calls `visit(x, y, at)` for each sample of `grid`, where `at` is its column and row in `other`.
template <class Visit>
void for_each_mapped(const FloatImage& grid, const FloatImage& other,
                     const Homography& other_from_grid, const Visit& visit) {
  const Homography map =
      shares_from_samples(other).inverse() * other_from_grid * shares_from_samples(grid);
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) visit(x, y, map * Vec3i{x, y, 0}.cast<float>());
  }
}

/// With the plane's edges repeated.
inline float bilinear(const FloatImage& plane, float x, float y) {
  x = std::clamp(x, 0.0F, static_cast<float>(plane.width - 1));
  y = std::clamp(y, 0.0F, static_cast<float>(plane.height - 1));
  const int left = static_cast<int>(x), right = std::min(left + 1, plane.width - 1);
  const int top = static_cast<int>(y), bottom = std::min(top + 1, plane.height - 1);
  const auto along = [&](const float* row) {
    return row[left] + (x - static_cast<float>(left)) * (row[right] - row[left]);
  };
  const float upper = along(plane.row(top));
  return upper + (y - static_cast<float>(top)) * (along(plane.row(bottom)) - upper);
}

/// `plane`, laid over an image of the size of `like`.
inline FloatImage warp(const FloatImage& plane, const FloatImage& like,
                       const Homography& plane_from_result) {
  FloatImage result(like.width, like.height);
  for_each_mapped(result, plane, plane_from_result, [&](int x, int y, const Vec3f& at) {
    result.at(x, y) = bilinear(plane, at.x, at.y);
  });
  return result;
}

/// For each sample of `grid`, 1 if the other view shows it too, with `margin` samples to spare.
inline FloatImage common_view(const FloatImage& grid, const Homography& other_from_grid,
                              float margin = 0) {
  const Vec3f last = Vec3i{grid.width - 1, grid.height - 1, 0}.cast<float>();
  const Boxf inside = Boxf{{0, 0, 0}, last}.grown(0.5F - margin);
  FloatImage result(grid.width, grid.height);
  for_each_mapped(grid, grid, other_from_grid, [&](int x, int y, const Vec3f& at) {
    result.at(x, y) = inside.contains(at) ? 1 : 0;
  });
  return result;
}

/// The steps, diagonal ones too, from each sample to the nearest that is 0 or beyond the frame.
inline FloatImage steps_to_border(const FloatImage& inside, int most) {
  FloatImage steps(inside.width, inside.height);
  const auto known = [&](int x, int y) {
    return x < 0 || y < 0 || x >= steps.width || y >= steps.height ? 0 : steps.at(x, y);
  };
  update([=](float& value, float seen) { value = seen != 0 ? static_cast<float>(most) : 0; }, steps,
         inside);
  const auto count = static_cast<int>(steps.size());
  for (const int back : {-1, 1}) {  // The two passes of a chamfer transform.
    for (int n = 0; n < count; ++n) {
      const int i = back < 0 ? n : count - 1 - n, x = i % steps.width, y = i / steps.width;
      const float nearest = std::min(
          {known(x + back, y), known(x - 1, y + back), known(x, y + back), known(x + 1, y + back)});
      steps.values[i] = std::min(steps.values[i], nearest + 1);
    }
  }
  return steps;
}

}  // namespace changedet
