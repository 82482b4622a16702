#include "io/images/exif.hpp"

#include <cstddef>
#include <opencv2/core.hpp>

namespace changedet::io {

int exif_orientation(std::string_view segment) {
  constexpr std::string_view kTitle("Exif\0\0", 6);
  constexpr std::size_t kOrientationTag = 274, kEntryBytes = 12;
  if (segment.substr(0, kTitle.size()) != kTitle) return 1;
  const std::string_view tiff = segment.substr(kTitle.size());
  const bool big_endian = tiff.substr(0, 2) == "MM";
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= tiff.size(); ++i) {
      value = value << 8 | static_cast<unsigned char>(tiff[at + (big_endian ? i : bytes - 1 - i)]);
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * kEntryBytes, value = number(entry + 8, 2);
    if (number(entry, 2) == kOrientationTag && value >= 1 && value <= 8) {
      return static_cast<int>(value);
    }
  }
  return 1;
}

Image turned_upright(Image stored, int orientation) {
  if (orientation == 1) return stored;
  cv::Mat pixels(stored.height, stored.width, CV_8UC(bytes_per_pixel(stored.format)),
                 stored.bytes.data());
  if (orientation > 4) pixels = cv::Mat(pixels.t());
  constexpr int kLeftRight = 1, kBothAxes = -1, kUpDown = 0;
  constexpr int kFlips[] = {kLeftRight, kBothAxes, kUpDown};
  if (const int flip = (orientation - 1) % 4; flip > 0) cv::flip(pixels, pixels, kFlips[flip - 1]);
  return {pixels.cols, pixels.rows, stored.format, {pixels.datastart, pixels.dataend}};
}

}  // namespace changedet::io
