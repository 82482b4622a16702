// JPEG files. Not through imgcodecs, which passes a truncated one as whole and fills it with grey.
#pragma once

#include <string_view>

#include "changedet/core/image_view.hpp"

namespace changedet::io {

struct DecodedJpeg {
  Image stored;         ///< Grey or BGR.
  int orientation = 1;  ///< As in exif.hpp.
};

/// `check_size` may throw, before the pixels are allocated.
DecodedJpeg decode_jpeg(std::string_view bytes, void (*check_size)(double width, double height));

}  // namespace changedet::io
