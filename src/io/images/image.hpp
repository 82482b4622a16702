// Images from files. Only the command links this, so that the library needs no image codecs.
#pragma once

#include <filesystem>

#include "changedet/core/image_view.hpp"

namespace changedet::io {

bool is_image_file(const std::filesystem::path& path);

/// Whether a JPEG's EXIF orientation is applied. A calibration is of the pixels as they are stored.
enum class Orientation { upright, as_stored };

/// Grey, BGR or BGRA, in 8 or 16 bits.
Image read_image(const std::filesystem::path& path, Orientation wanted = Orientation::upright);

}  // namespace changedet::io
