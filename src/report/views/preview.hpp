// Small JPEGs of photos, for the report.
#pragma once

#include "changedet/core/bytes.hpp"
#include "changedet/core/image_view.hpp"

namespace changedet::report {

/// Takes any pixel format. A `mask`, grey8 in the image's size, is drawn as an outline.
Bytes preview(const ImageView& image, const Image& mask = {});

}  // namespace changedet::report
