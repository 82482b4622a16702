// Thumbnails as JPEG, which is all that a visit of the cells model is.
#pragma once

#include <cstddef>

#include "changedet/core/bytes.hpp"
#include "changedet/core/image_view.hpp"

namespace changedet::camera {

/// The best quality that fits the budget of a visit, or the worst if none does.
Bytes pack_thumbnail(const Image& thumbnail);

/// In a tenth of the time, and about twice the bytes.
Bytes pack_thumbnail_quickly(const Image& thumbnail);

/// bgr8. Throws `damaged_map` unless it has a size that `cells::make_thumbnail` could give.
Image unpack_thumbnail(ByteView jpeg);

}  // namespace changedet::camera
