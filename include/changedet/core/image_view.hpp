// Borrowed and owned images, and the calibration that ties one to a lidar.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "changedet/core/pose.hpp"

namespace changedet {

/// 16-bit samples are in the machine's byte order. Alpha is ignored.
enum class PixelFormat { grey8, rgb8, bgr8, rgba8, bgra8, grey16, rgb16, bgr16, rgba16, bgra16 };

constexpr int channel_count(PixelFormat format) {
  constexpr int kChannels[] = {1, 3, 3, 4, 4};
  return kChannels[static_cast<int>(format) % 5];
}
constexpr int bytes_per_sample(PixelFormat format) { return format < PixelFormat::grey16 ? 1 : 2; }
constexpr int bytes_per_pixel(PixelFormat format) {
  return channel_count(format) * bytes_per_sample(format);
}

struct ImageView {
  const void* data = nullptr;
  int width = 0, height = 0;
  std::size_t stride = 0;  ///< Bytes from one row to the next.
  PixelFormat format = PixelFormat::rgb8;

  const std::uint8_t* row(int y) const {
    return static_cast<const std::uint8_t*>(data) + static_cast<std::size_t>(y) * stride;
  }
};

struct Image {
  int width = 0, height = 0;
  PixelFormat format = PixelFormat::rgb8;
  std::vector<std::uint8_t> bytes;  ///< Rows without padding.

  ImageView view() const {
    const auto stride = static_cast<std::size_t>(width) * bytes_per_pixel(format);
    return {bytes.data(), width, height, stride, format};
  }
};

/// A rectified pinhole camera that looks along its z, with x to the right and y down.
struct Pinhole {
  double fx = 0, fy = 0, cx = 0, cy = 0;
};

struct CalibratedImage {
  ImageView image;
  Pinhole intrinsics;
  Pose camera_from_sensor;
};

}  // namespace changedet
