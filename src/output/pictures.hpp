// Encodes images.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/image_view.hpp"

namespace changedet::output {

/// Red, green, blue and alpha for each value of a pixel.
using Palette = std::vector<std::array<std::uint8_t, 4>>;

/// Of a grey8 or rgba8 image. A palette gives the colours of a grey8 one.
Bytes encode_png(const Image& image, const Palette& palette = {});

/// Of an rgb8 or bgr8 image. A progressive one is smaller, and slower to make.
Bytes encode_jpeg(const Image& image, int quality, bool progressive = false);

}  // namespace changedet::output
