// The loops that count bits, in the widest vectors that the processor has.
#pragma once

#include <cstdint>

#include "changedet/vision/descriptor.hpp"
#include "changedet/vision/place_signature.hpp"

namespace changedet::camera {

/// A `words::HammingKernel`.
void fast_hamming(const words::Descriptor& query, words::Descriptors others, std::uint16_t* bits);

/// A `signature::DotKernel`.
int fast_signature_dot(const signature::Grid& grid, const std::uint64_t* nonzero,
                       const std::uint64_t* negative);

}  // namespace changedet::camera
