// OpenCV's image codecs, loaded when they are first needed. With the hundred libraries that they
// bring, they take several times as long to load as the rest of the command.
#pragma once

#include <opencv2/core.hpp>
#include <string_view>

namespace changedet::io {

/// `cv::imdecode`, with the pixels unchanged. Throws `unsupported` if the codecs are missing.
cv::Mat decode_with_codecs(std::string_view bytes);

}  // namespace changedet::io
