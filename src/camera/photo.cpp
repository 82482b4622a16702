#include "camera/photo.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "camera/place_model.hpp"
#include "changedet/core/error.hpp"

namespace changedet::camera {
namespace {

constexpr int kWidestShape = 16;

bool starts_with_red(PixelFormat format) {
  return format == PixelFormat::rgb8 || format == PixelFormat::rgba8 ||
         format == PixelFormat::rgb16 || format == PixelFormat::rgba16;
}

/// Calls `visit(sample)` for each grey sample, or for the blue, green and red of each pixel.
template <class Sample, class Visit>
void for_each_sample(const ImageView& photo, Visit visit) {
  const int channels = channel_count(photo.format);
  const int blue = starts_with_red(photo.format) ? 2 : 0;
  for (int y = 0; y < photo.height; ++y) {
    const std::uint8_t* row = photo.row(y);
    const auto sample = [row](int index) {
      Sample value;
      std::memcpy(&value, row + index * sizeof(Sample), sizeof(Sample));
      return value;
    };
    for (int first = 0; first < photo.width * channels; first += channels) {
      visit(sample(first + blue));
      if (channels == 1) continue;
      visit(sample(first + 1));
      visit(sample(first + 2 - blue));
    }
  }
}

/// Cameras put 10, 12 or 14 bits into the low end of a 16-bit sample, whose top byte is then black.
int bits_beyond_eight(const ImageView& photo) {
  unsigned used = 0;
  for_each_sample<std::uint16_t>(photo, [&](unsigned sample) { used |= sample; });
  int extra = 0;
  while (used >> extra > 255) extra += 2;
  return extra;
}

Image to_plain_format(const ImageView& photo) {
  const bool grey = channel_count(photo.format) == 1;
  Image image{photo.width, photo.height, grey ? PixelFormat::grey8 : PixelFormat::bgr8, {}};
  image.bytes.resize(image.view().stride * image.height);
  std::uint8_t* out = image.bytes.data();
  if (bytes_per_sample(photo.format) == 1) {
    for_each_sample<std::uint8_t>(photo, [out](std::uint8_t sample) mutable { *out++ = sample; });
  } else {
    for_each_sample<std::uint16_t>(
        photo, [out, extra = bits_beyond_eight(photo)](unsigned sample) mutable {
          *out++ = sample >> extra;
        });
  }
  return image;
}

}  // namespace

bool PhotoSize::has_shape_of(const PhotoSize& other) const {
  const double ratio = static_cast<double>(width) * other.height / height / other.width;
  return std::max(ratio, 1 / ratio) < 1.04;
}

std::string PhotoSize::text() const { return std::to_string(width) + "x" + std::to_string(height); }

PlainPhoto::PlainPhoto(const ImageView& photo) : given_(photo) {
  const auto [shorter, longer] = std::minmax(photo.width, photo.height);
  if (shorter < kSmallestSide || longer > shorter * kWidestShape) {
    throw Error(ErrorCode::invalid_argument,
                "a photo of " + size().text() + " cannot be compared: each side needs " +
                    std::to_string(kSmallestSide) + " pixels, and at least 1/" +
                    std::to_string(kWidestShape) + " of the other's");
  }
  if (photo.format != PixelFormat::grey8 && photo.format != PixelFormat::bgr8) {
    converted_ = to_plain_format(photo);
  }
}

Image PlainPhoto::copy() const { return to_plain_format(view()); }

bool PlainPhoto::featureless() const {
  constexpr int kBlocks = 32, kSamples = 8;  // Along each side of the photo, and of a block.
  constexpr int kLeastBend = 5 * kSamples * kSamples;  // Five grey levels, in a block's sum.
  constexpr int kLeastBlocks = 8;
  const ImageView photo = view();
  const int channels = channel_count(photo.format);
  std::array<std::array<int, kBlocks>, kBlocks> sums{};
  for (int j = 0; j < kBlocks * kSamples; ++j) {
    const std::uint8_t* green = photo.row(j * photo.height / (kBlocks * kSamples)) + channels / 3;
    for (int i = 0; i < kBlocks * kSamples; ++i) {
      sums[j / kSamples][i / kSamples] += green[i * photo.width / (kBlocks * kSamples) * channels];
    }
  }
  int bent = 0;
  for (int y = 1; y + 1 < kBlocks; ++y) {
    for (int x = 1; x + 1 < kBlocks; ++x) {
      const int across = sums[y][x - 1] + sums[y][x + 1] - 2 * sums[y][x];
      const int down = sums[y - 1][x] + sums[y + 1][x] - 2 * sums[y][x];
      if (std::max(std::abs(across), std::abs(down)) >= kLeastBend) ++bent;
    }
  }
  return bent < kLeastBlocks;
}

}  // namespace changedet::camera
