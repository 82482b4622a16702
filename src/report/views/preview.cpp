#include "report/views/preview.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <vector>

#include "changedet/core/span.hpp"
#include "output/pictures.hpp"

namespace changedet::report {
namespace {

constexpr int kLongestSide = 1024;
constexpr int kQuality = 75;

/// Where a pixel's red, green and blue are among its samples.
Vec3i channels_of(PixelFormat format) {
  switch (format) {
    case PixelFormat::grey8:
    case PixelFormat::grey16:
      return {0, 0, 0};
    case PixelFormat::bgr8:
    case PixelFormat::bgra8:
    case PixelFormat::bgr16:
    case PixelFormat::bgra16:
      return {2, 1, 0};
    default:
      return {0, 1, 2};
  }
}

template <class Sample>
void add_samples(const std::uint8_t* row, Span<int> sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Sample sample = 0;
    std::memcpy(&sample, row + i * sizeof sample, sizeof sample);
    sums[i] += sample;
  }
}

/// The red, green and blue sums of each square of `step` pixels. The image's edge is repeated.
std::vector<Vec3i> sums_of_squares(const ImageView& image, int step, const Image& small) {
  const int channels = channel_count(image.format);
  const Vec3i at = channels_of(image.format);
  const auto add =
      bytes_per_sample(image.format) == 1 ? add_samples<std::uint8_t> : add_samples<std::uint16_t>;
  std::vector<Vec3i> squares;
  squares.reserve(static_cast<std::size_t>(small.width) * small.height);
  std::vector<int> columns;
  for (int top = 0; top < image.height; top += step) {
    columns.assign(static_cast<std::size_t>(image.width) * channels, 0);
    for (int y = top; y < top + step; ++y) add(image.row(std::min(y, image.height - 1)), columns);
    for (int left = 0; left < image.width; left += step) {
      Vec3i sum;
      for (int x = left; x < left + step; ++x) {
        const int first = std::min(x, image.width - 1) * channels;
        sum += {columns[first + at.x], columns[first + at.y], columns[first + at.z]};
      }
      squares.push_back(sum);
    }
  }
  return squares;
}

/// Each pixel is the mean of a square of `step` pixels.
Image shrunk(const ImageView& image, int step) {
  Image small{
      (image.width + step - 1) / step, (image.height + step - 1) / step, PixelFormat::rgb8, {}};
  const std::vector<Vec3i> sums = sums_of_squares(image, step, small);
  int black = 0, white = 255 * step * step;
  // A 16-bit image often uses only its low bits or, from a thermal camera, a narrow band.
  if (bytes_per_sample(image.format) > 1) {
    black = INT_MAX;
    for (const Vec3i& sum : sums) {
      black = std::min({black, sum.x, sum.y, sum.z});
      white = std::max({white, sum.x, sum.y, sum.z});
    }
  }
  const double gain = 255 / (std::max(white - black, 1) - 1e-3);  // White stays 255 when truncated.
  small.bytes.resize(3 * sums.size());
  auto out = small.bytes.begin();
  for (const Vec3i& sum : sums) {
    for (const int sample : {sum.x, sum.y, sum.z})
      *out++ = static_cast<std::uint8_t>((sample - black) * gain);
  }
  return small;
}

/// Just outside the mask, so that what it flags stays in plain view.
void outline(Image& small, const Image& mask, int step) {
  constexpr std::uint8_t kYellow[] = {255, 225, 0};
  const auto flagged = [&](int x, int y) {
    const int column = std::clamp(x * step, 0, mask.width - 1);
    return mask.bytes[std::clamp(y * step, 0, mask.height - 1) * mask.width + column] != 0;
  };
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) {
      const bool beside =
          flagged(x - 2, y) || flagged(x + 2, y) || flagged(x, y - 2) || flagged(x, y + 2);
      if (beside && !flagged(x, y))
        std::copy_n(kYellow, 3, &small.bytes[3 * (y * small.width + x)]);
    }
  }
}

}  // namespace

Bytes preview(const ImageView& image, const Image& mask) {
  const int step = (std::max(image.width, image.height) + kLongestSide - 1) / kLongestSide;
  Image small = shrunk(image, step);
  if (!mask.bytes.empty()) outline(small, mask, step);
  return output::encode_jpeg(small, kQuality);
}

}  // namespace changedet::report
