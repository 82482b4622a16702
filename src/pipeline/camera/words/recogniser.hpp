// Finds the stored visits that look like a photo, for either place model.
#pragma once

#include <cstddef>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/image_view.hpp"
#include "pipeline/workers.hpp"

namespace changedet::camera {

/// At most 1,600 bytes. Its vocabulary is built in, so it holds in any map.
Bytes place_signature(const ImageView& image);

struct Recognition {
  std::size_t index = 0;  ///< Into the signatures that were given.
  float score = 0;        ///< A correlation: 1 for the same picture.
};

/// The `most` best matches, best first. Empty where no signature matches.
std::vector<Recognition> recognise(const ImageView& image, Span<const Bytes> signatures,
                                   std::size_t most, Workers& workers);

}  // namespace changedet::camera
