// Encodes images.
#pragma once

#include "changedet/core/bytes.hpp"
#include "changedet/core/image_view.hpp"

namespace changedet::output {

/// Of a grey8 or rgba8 image.
Bytes encode_png(const Image& image);

/// Of an rgb8 or bgr8 image. A progressive one is smaller, and slower to make.
Bytes encode_jpeg(const Image& image, int quality, bool progressive = false);

}  // namespace changedet::output
