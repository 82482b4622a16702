// Shrinks a photo to the size at which the cells model works, and turns that into log colour, in
// which a change of exposure is an offset.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "changedet/core/image_view.hpp"
#include "changedet/vision/image/area_resize.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet::cells {

inline constexpr int kThumbnailPixels = 512 * 192;
inline constexpr int kCellSide = 4;  ///< In thumbnail pixels.

namespace detail {

inline int thumbnail_side(int side, int other_side) {
  const double exact = std::sqrt(static_cast<double>(kThumbnailPixels) * side / other_side);
  return std::max(static_cast<int>(std::lround(exact / 8)), 4) * 8;
}

}  // namespace detail

/// From grey8 or bgr8 to bgr8 of about `kThumbnailPixels`, in a size that only the photo's shape
/// decides. Values are stored as square roots, so that compression spares the shadows.
inline Image make_thumbnail(const ImageView& photo) {
  Image result{detail::thumbnail_side(photo.width, photo.height),
               detail::thumbnail_side(photo.height, photo.width),
               PixelFormat::bgr8,
               {}};
  result.bytes.resize(static_cast<std::size_t>(result.width) * result.height * 3);
  const int channels = channel_count(photo.format);
  for (int channel = 0; channel < channels; ++channel) {
    const FloatImage small =
        resize_channel_by_area(photo, channel, result.width, result.height,
                               [](std::uint8_t value) { return static_cast<float>(value); });
    for (std::size_t i = 0; i < small.size(); ++i) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and faster than lround.
      const auto root = static_cast<std::uint8_t>(std::sqrt(255 * small.values[i]) + 0.5F);
      std::fill_n(&result.bytes[3 * i + channel], 3 / channels, root);
    }
  }
  return result;
}

inline FloatImage greatest_in_cells(const FloatImage& pixels) {
  FloatImage cells(pixels.width / kCellSide, pixels.height / kCellSide,
                   std::numeric_limits<float>::lowest());
  for (int y = 0; y < pixels.height; ++y) {
    for (int x = 0; x < pixels.width; ++x) {
      float& most = cells.at(x / kCellSide, y / kCellSide);
      most = std::max(most, pixels.at(x, y));
    }
  }
  return cells;
}

/// A thumbnail as a person would see it.
inline Image as_picture(Image thumbnail) {
  for (std::uint8_t& value : thumbnail.bytes) value = (value * value + 127) / 255;
  return thumbnail;
}

/// Brightness, red against blue, and green against both.
inline Channels log_colour(const Image& thumbnail) {
  constexpr float kDarkNoise = 6;  // Keeps the logarithm from amplifying noise in the shadows.
  std::array<float, 256> logarithm{};
  for (int i = 0; i < 256; ++i)
    logarithm[i] = std::log(static_cast<float>(i * i) / 255 + kDarkNoise);
  Channels colour(3, FloatImage(thumbnail.width, thumbnail.height));
  for (std::size_t i = 0; i < colour[0].size(); ++i) {
    const std::uint8_t* pixel = &thumbnail.bytes[3 * i];
    const float blue = logarithm[pixel[0]], green = logarithm[pixel[1]], red = logarithm[pixel[2]];
    colour[0].values[i] = (blue + 2 * green + red) / 4;
    colour[1].values[i] = (red - blue) / 2;
    colour[2].values[i] = (2 * green - blue - red) / 4;
  }
  return colour;
}

}  // namespace changedet::cells
