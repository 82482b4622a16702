// Distances between descriptors, in the widest vectors that the processor has.
#pragma once

#include <cstdint>

#include "changedet/vision/words/descriptor.hpp"

namespace changedet::camera {

/// A `words::HammingKernel`.
void fast_hamming(const words::Descriptor& query, words::Descriptors others, std::uint16_t* bits);

}  // namespace changedet::camera
