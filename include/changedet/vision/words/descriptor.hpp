// Binary features of 256 bits, such as ORB's, and the Hamming distance between them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "changedet/core/span.hpp"

namespace changedet::words {

inline constexpr int kDescriptorBits = 256;
using Descriptor = std::array<std::uint64_t, kDescriptorBits / 64>;
using Descriptors = Span<const Descriptor>;

struct Pixel {
  int x = 0, y = 0;
};

/// One image's features. The two lists run in step.
struct Features {
  int width = 0, height = 0;
  std::vector<Pixel> pixels;
  std::vector<Descriptor> descriptors;
};

inline int hamming(const Descriptor& a, const Descriptor& b) {
  int bits = 0;
  for (std::size_t i = 0; i < a.size(); ++i) bits += __builtin_popcountll(a[i] ^ b[i]);
  return bits;
}

/// Writes the distance from `query` to each of `others`. Every module takes such a kernel, so that
/// a vectorised one can replace the plain one.
using HammingKernel = void (*)(const Descriptor& query, Descriptors others, std::uint16_t* bits);

inline void plain_hamming(const Descriptor& query, Descriptors others, std::uint16_t* bits) {
  for (const Descriptor& other : others)
    *bits++ = static_cast<std::uint16_t>(hamming(query, other));
}

/// Calls `visit(first, bits)` with the distances to consecutive runs of `others`.
template <class Visit>
void for_distances(const Descriptor& query, Descriptors others, HammingKernel kernel,
                   const Visit& visit) {
  std::array<std::uint16_t, 512> bits;
  for (std::size_t first = 0; first < others.size(); first += bits.size()) {
    const std::size_t count = std::min(bits.size(), others.size() - first);
    kernel(query, {others.data() + first, count}, bits.data());
    visit(first, Span<const std::uint16_t>(bits.data(), count));
  }
}

struct Neighbour {
  std::size_t index = 0;
  int bits = kDescriptorBits + 1;  ///< Farther than any descriptor, where there was none.
};

/// The first of the nearest, by exhaustive search.
inline Neighbour nearest(const Descriptor& query, Descriptors others, HammingKernel kernel) {
  Neighbour best;
  for_distances(query, others, kernel, [&](std::size_t first, Span<const std::uint16_t> bits) {
    std::int16_t least = kDescriptorBits;  // Signed, for which SSE2 has a vector minimum.
    for (const std::uint16_t value : bits)
      least = std::min(least, static_cast<std::int16_t>(value));
    if (least >= best.bits) return;
    best = {first + (std::find(bits.begin(), bits.end(), least) - bits.begin()), least};
  });
  return best;
}

}  // namespace changedet::words
