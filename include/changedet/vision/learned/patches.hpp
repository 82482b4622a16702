// Cuts a photo into the patches that the backbone reads, and holds the tokens that it gives back.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "changedet/core/image_view.hpp"
#include "changedet/vision/image/area_resize.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet::learned {

inline constexpr int kPatchSide = 14;  ///< In pixels of the network's input.

struct PatchGrid {
  int columns = 0, rows = 0;

  int size() const { return columns * rows; }
  bool operator==(const PatchGrid& other) const {
    return columns == other.columns && rows == other.rows;
  }
};

struct Tokens {
  PatchGrid grid;
  FloatImage matrix;  ///< A column for each patch, in reading order.
};

/// About `patches` nearly square patches. Only the photo's shape decides.
inline PatchGrid grid_for(int width, int height, int patches) {
  const double shape = static_cast<double>(width) / height;
  return {static_cast<int>(std::lround(std::sqrt(patches * shape))),
          static_cast<int>(std::lround(std::sqrt(patches / shape)))};
}

inline PatchGrid grid_of(const Channels& input) {
  return {input[0].width / kPatchSide, input[0].height / kPatchSide};
}

namespace detail {

/// The power that lifts a dark channel's geometric mean to that of a well exposed photo.
inline double brightening_power(const ImageView& photo, int channel) {
  constexpr double kWellExposed = 0.4, kBlackLevel = 0.02, kStrongest = 0.35;
  constexpr int kStep = 4;
  std::array<double, 256> counts{};
  for (int y = 0; y < photo.height; y += kStep) {
    for (int x = 0; x < photo.width; x += kStep) {
      ++counts[photo.row(y)[x * channel_count(photo.format) + channel]];
    }
  }
  double sum = 0, total = 0;
  for (int level = 0; level < 256; ++level) {
    sum += counts[level] * std::log(level / 255.0 + kBlackLevel);
    total += counts[level];
  }
  const double wanted = std::log(kWellExposed);
  return std::max(wanted / std::min(sum / total, wanted), kStrongest);
}

}  // namespace detail

/// Red, green and blue of a grey8 or bgr8 photo, brightened, resized and standardised as
/// ImageNet's.
inline Channels network_input(const ImageView& photo, const PatchGrid& grid) {
  constexpr double kMean[] = {0.485, 0.456, 0.406}, kDeviation[] = {0.229, 0.224, 0.225};
  const int channels = channel_count(photo.format);
  Channels input;
  for (int colour = 0; colour < 3; ++colour) {
    const int channel = channels == 1 ? 0 : 2 - colour;
    const double power = detail::brightening_power(photo, channel);
    std::array<float, 256> tone{};
    for (int level = 0; level < 256; ++level) {
      tone[level] =
          static_cast<float>((std::pow(level / 255.0, power) - kMean[colour]) / kDeviation[colour]);
    }
    input.push_back(resize_channel_by_area(photo, channel, grid.columns * kPatchSide,
                                           grid.rows * kPatchSide,
                                           [&](std::uint8_t level) { return tone[level]; }));
  }
  return input;
}

}  // namespace changedet::learned
