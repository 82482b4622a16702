// Encodes grey8 and rgb8 images.
#pragma once

#include "changedet/core/bytes.hpp"
#include "changedet/core/image_view.hpp"

namespace changedet::report {

Bytes encode_png(const Image& image);
Bytes encode_jpeg(const Image& image, int quality);

}  // namespace changedet::report
