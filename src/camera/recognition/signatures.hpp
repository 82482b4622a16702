// Place signatures, which all models share, in the widest vectors that the processor has.
#pragma once

#include <cstdint>

#include "changedet/vision/place_signature.hpp"

namespace changedet::camera {

/// From this likeness of their signatures, two photos are one view.
inline constexpr float kSameView = 0.5F;

/// A `signature::DotKernel`.
int fast_signature_dot(const signature::Grid& grid, const std::uint64_t* nonzero,
                       const std::uint64_t* negative);

inline SoughtPlace seek_place(const ImageView& photo) {
  return SoughtPlace(photo, fast_signature_dot);
}

inline SoughtPlace seek_place(ByteView signature) {
  return SoughtPlace(signature, fast_signature_dot);
}

}  // namespace changedet::camera
