// The EXIF tag that tells a viewer how to turn or mirror the stored pixels.
#pragma once

#include <string_view>

#include "changedet/core/image_view.hpp"

namespace changedet::io {

/// From 1, for pixels that are stored upright, to 8. `segment` is a JPEG's APP1. One that is not
/// EXIF, is damaged or lacks the tag gives 1, as it does in a viewer.
int exif_orientation(std::string_view segment);

Image turned_upright(Image stored, int orientation);

}  // namespace changedet::io
