#include "report/views/preview.hpp"

#include "output/pictures.hpp"

namespace changedet::report {
namespace {

constexpr int kLongestSide = 1024;
constexpr int kQuality = 75;

Vec3f colour_at(const ImageView& image, int x, int y) {
  const std::uint8_t* pixel = image.row(y) + x * bytes_per_pixel(image.format);
  const auto sample = [&](int channel) -> float {
    if (bytes_per_sample(image.format) == 1) return pixel[channel];
    std::uint16_t wide = 0;
    std::memcpy(&wide, pixel + 2 * channel, sizeof wide);
    return wide;
  };
  switch (image.format) {
    case PixelFormat::grey8:
    case PixelFormat::grey16:
      return {sample(0), sample(0), sample(0)};
    case PixelFormat::bgr8:
    case PixelFormat::bgra8:
    case PixelFormat::bgr16:
    case PixelFormat::bgra16:
      return {sample(2), sample(1), sample(0)};
    default:
      return {sample(0), sample(1), sample(2)};
  }
}

/// Each pixel is the mean of a square of `step` pixels.
Image shrunk(const ImageView& image, int step) {
  Image small{
      (image.width + step - 1) / step, (image.height + step - 1) / step, PixelFormat::rgb8, {}};
  std::vector<Vec3f> means(static_cast<std::size_t>(small.width) * small.height);
  // A 16-bit image often uses only its low bits or, from a thermal camera, a narrow band.
  float black = bytes_per_sample(image.format) == 1 ? 0 : 65'535, white = 255;
  for (int y = 0; y < small.height * step; ++y) {
    for (int x = 0; x < small.width * step; ++x) {
      const Vec3f c = colour_at(image, std::min(x, image.width - 1), std::min(y, image.height - 1));
      means[y / step * small.width + x / step] += c / static_cast<float>(step * step);
      black = std::min({black, c.x, c.y, c.z});
      white = std::max({white, c.x, c.y, c.z});
    }
  }
  const float gain = 255 / std::max(white - black, 1.F);
  for (const Vec3f& mean : means) {
    for (const float sample : {mean.x, mean.y, mean.z}) {
      small.bytes.push_back(
          static_cast<std::uint8_t>(std::clamp((sample - black) * gain, 0.F, 255.F)));
    }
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
