#include "camera/photo.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "camera/models/place_model.hpp"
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

/// The grey level of each 16-bit sample. Cameras put 10, 12 or 14 bits into its low end, whose top
/// byte is then black. A thermal camera uses only a narrow band of those, which is stretched.
std::vector<std::uint8_t> grey_levels(const ImageView& photo) {
  constexpr double kTail = 0.05, kLeastSpread = 80;  // Grey levels between the two tails.
  constexpr double kMostRoughness = 4;               // So that noise alone makes no picture.
  std::vector<double> counts(1 << 16);
  std::array<int, 3> previous{};
  double total = 0, roughness = 0;
  int used = 0, channel = 0;
  const int channels = std::min(channel_count(photo.format), 3);
  for_each_sample<std::uint16_t>(photo, [&](int sample) {
    used |= sample;
    ++counts[sample];
    const int before = std::exchange(previous[channel], sample);
    if (++total > channels) roughness += std::abs(sample - before);
    channel = channel + 1 == channels ? 0 : channel + 1;
  });
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const auto level_at = [&](double share) {
    return static_cast<double>(std::lower_bound(counts.begin(), counts.end(), share * total) -
                               counts.begin());
  };
  const double low = level_at(kTail), high = level_at(1 - kTail);
  double plain = 1;
  while (used * plain >= 256) plain /= 4;
  const double wanted =
      std::min({kLeastSpread / (high - low + 1), kMostRoughness * total / (roughness + 1), 1.0});
  const double gain = std::max(plain, wanted);
  // A stretched band moves only as far as it must, to leave room for what lies beyond its ends.
  const double room = (gain - plain) * (high - low);
  const double least = std::min(room, low * gain), most = 255 - room - gain * (high - low);
  const double low_level =
      gain > plain ? std::min(std::max(low * plain, least), most) : low * plain;
  std::vector<std::uint8_t> levels(counts.size());
  for (std::size_t sample = 0; sample < levels.size(); ++sample) {
    const double level = low_level + (static_cast<double>(sample) - low) * gain;
    levels[sample] = static_cast<std::uint8_t>(std::clamp(level, 0.0, 255.0));
  }
  return levels;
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
        photo,
        [out, levels = grey_levels(photo)](unsigned sample) mutable { *out++ = levels[sample]; });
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

bool PlainPhoto::washed_out() const {
  constexpr int kSamples = 64;                            // Along each side.
  constexpr float kTail = 0.01F, kLeastContrast = 0.25F;  // Weber's, between the two tails.
  constexpr float kBurntOut = 252, kLeastExposed = 0.3F;
  const ImageView photo = view();
  const int channels = channel_count(photo.format);
  std::vector<float> levels;
  for (int j = 0; j < kSamples; ++j) {
    const std::uint8_t* green = photo.row(j * photo.height / kSamples) + channels / 3;
    for (int i = 0; i < kSamples; ++i) {
      const int column = i * photo.width / kSamples;
      levels.push_back(green[column * channels]);
    }
  }
  return quantile(levels, kTail) > (1 - kLeastContrast) * quantile(levels, 1 - kTail) ||
         quantile(levels, kLeastExposed) >= kBurntOut;
}

}  // namespace changedet::camera
