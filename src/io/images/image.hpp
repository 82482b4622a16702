// Images from files. Only the command links this: imgcodecs loads a hundred libraries.
#pragma once

#include <filesystem>

#include "changedet/core/image_view.hpp"

namespace changedet::io {

bool is_image_file(const std::filesystem::path& path);

/// Grey, BGR or BGRA, in 8 or 16 bits, as the sensor recorded it: EXIF rotation is not applied.
Image read_image(const std::filesystem::path& path);

}  // namespace changedet::io
