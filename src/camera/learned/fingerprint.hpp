// Tells files and weights apart, and damaged ones from whole. It is no defence against forgery.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "changedet/core/bytes.hpp"
#include "changedet/core/random.hpp"

namespace changedet::camera {

/// Maps and weights store it, so it must never change.
inline std::uint64_t fingerprint_of(ByteView bytes) {
  std::uint64_t hash = bytes.size();
  for (std::size_t i = 0; i < bytes.size(); i += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[i], std::min(sizeof word, bytes.size() - i));
    hash = scramble(hash ^ word) + 1;
  }
  return hash;
}

}  // namespace changedet::camera
