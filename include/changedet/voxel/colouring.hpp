// Gives each point its colour from the best-exposed image that really sees it (Neuman 3.1, 5.3.3).
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <vector>

#include "changedet/core/image_view.hpp"
#include "changedet/core/point_traits.hpp"
#include "changedet/core/point_view.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

struct PointColour {
  Rgb rgb;
  std::uint8_t exposure = 0;  ///< 0 for unseen, 1 for black or white, up to 128 for mid-grey.

  bool seen() const { return exposure > 0; }
};

namespace detail {

inline const std::uint8_t* pixel_at(const ImageView& image, int x, int y) {
  return image.row(y) + x * bytes_per_pixel(image.format);
}

inline PointColour pixel_colour(const ImageView& image, int x, int y) {
  const int step = bytes_per_sample(image.format);
  const std::uint8_t* top = pixel_at(image, x, y) + step - 1;
  Rgb rgb{top[0], top[0], top[0]};
  if (channel_count(image.format) > 1) rgb = {top[0], top[step], top[2 * step]};
  const PixelFormat format = image.format;
  if (format == PixelFormat::bgr8 || format == PixelFormat::bgra8 || format == PixelFormat::bgr16 ||
      format == PixelFormat::bgra16) {
    std::swap(rgb.r, rgb.b);
  }
  const int brightest = std::max({rgb.r, rgb.g, rgb.b});
  return {rgb, static_cast<std::uint8_t>(1 + std::min(brightest, 255 - brightest))};
}

struct ImagedPoint {
  std::uint32_t index;
  float x, y, depth;
};

template <class Points>
std::vector<ImagedPoint> points_in_frame(const Points& points, const CalibratedImage& camera) {
  constexpr float kNearestM = 0.1F;
  const Posef pose = camera.camera_from_sensor.cast<float>();
  const auto& [right, down, forward] = pose.rotation;
  const Vec3f offset = pose.translation;
  // Pixel centres are at whole coordinates, hence the halves.
  const auto fx = static_cast<float>(camera.intrinsics.fx);
  const auto fy = static_cast<float>(camera.intrinsics.fy);
  const auto cx = static_cast<float>(camera.intrinsics.cx + 0.5);
  const auto cy = static_cast<float>(camera.intrinsics.cy + 0.5);
  const auto width = static_cast<float>(camera.image.width);
  const auto height = static_cast<float>(camera.image.height);
  std::vector<ImagedPoint> imaged;
  imaged.reserve(std::size(points) / 4);
  for (std::uint32_t i = 0; i < std::size(points); ++i) {
    const Vec3f p = position_of(points[i]);
    const float depth = dot(forward, p) + offset.z;
    if (!(depth > kNearestM)) continue;
    const float x = fx * (dot(right, p) + offset.x) / depth + cx;
    if (!(x >= 0 && x < width)) continue;
    const float y = fy * (dot(down, p) + offset.y) / depth + cy;
    if (y >= 0 && y < height && p != Vec3f{}) imaged.push_back({i, x, y, depth});
  }
  return imaged;
}

/// The nearest depth in each half degree of an image.
class DepthBuffer {
 public:
  DepthBuffer(const CalibratedImage& camera, const std::vector<ImagedPoint>& points)
      : cells_per_pixel_(cells_per_pixel(camera.intrinsics)),
        columns_(cell(static_cast<float>(camera.image.width)) + 1),
        depths_(columns_ * (cell(static_cast<float>(camera.image.height)) + 1 + 2 * kBeamGap),
                std::numeric_limits<float>::infinity()) {
    for (const ImagedPoint& point : points) {
      float& depth = depths_[index(point)];
      depth = std::min(depth, point.depth);
    }
  }

  /// Something much nearer lies both above and below the point. One side would not do: the ground
  /// is always nearer just below. Looking past the point's own cell bridges the gaps between beams.
  bool hides(const ImagedPoint& point) const {
    const std::size_t own = index(point);
    float above = depths_[own], below = above;
    for (std::size_t step = 1; step <= kBeamGap; ++step) {
      above = std::min(above, depths_[own - step * columns_]);
      below = std::min(below, depths_[own + step * columns_]);
    }
    return std::max(above, below) < point.depth * (1 - kSlantShare) - kThicknessM;
  }

 private:
  static constexpr std::size_t kBeamGap = 4;   // Two degrees, as on a 16-beam lidar.
  static constexpr float kSlantShare = 0.15F;  // What a slanted surface spans within one cell.
  static constexpr float kThicknessM = 0.2F;

  static float cells_per_pixel(const Pinhole& intrinsics) {
    return static_cast<float>(1 / std::max(1.0, radians(0.5) * std::abs(intrinsics.fx)));
  }
  std::size_t cell(float pixel) const {
    return static_cast<std::uint32_t>(pixel * cells_per_pixel_);
  }
  std::size_t index(const ImagedPoint& point) const {
    return (cell(point.y) + kBeamGap) * columns_ + cell(point.x);
  }

  float cells_per_pixel_;
  std::size_t columns_;
  std::vector<float> depths_;
};

}  // namespace detail

/// One colour for each of `points`, which are of any point type and in the sensor's frame.
template <class Points>
std::vector<PointColour> colour_points(const Points& points, Span<const CalibratedImage> images) {
  std::vector<PointColour> colours(std::size(points));
  for (const CalibratedImage& camera : images) {
    const std::vector<detail::ImagedPoint> imaged = detail::points_in_frame(points, camera);
    const detail::DepthBuffer nearest(camera, imaged);
    for (std::size_t i = 0; i < imaged.size(); ++i) {
      constexpr std::size_t kAhead = 16;  // An image that has just arrived is in no cache.
      const detail::ImagedPoint &point = imaged[i],
                                &later = imaged[std::min(i + kAhead, imaged.size() - 1)];
      __builtin_prefetch(
          detail::pixel_at(camera.image, static_cast<int>(later.x), static_cast<int>(later.y)));
      if (nearest.hides(point)) continue;
      const PointColour colour =
          detail::pixel_colour(camera.image, static_cast<int>(point.x), static_cast<int>(point.y));
      if (colour.exposure > colours[point.index].exposure) colours[point.index] = colour;
    }
  }
  return colours;
}

}  // namespace changedet
