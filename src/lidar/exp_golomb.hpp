// Splits a number as an exponential Golomb code of order 2 does. Its class, which is the length and
// the top bits, is a byte for an entropy coder. Its low bits are near random, and are packed as
// they are.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include "changedet/core/bytes.hpp"

namespace changedet::lidar {

inline constexpr int kGolombOrder = 2, kMostLowBits = 20;
inline constexpr std::uint32_t kClassesPerLength = 1 << kGolombOrder;

class ExpGolombWriter {
 public:
  /// Keeps the low bits, of which there may be `kMostLowBits`, and returns the class.
  std::uint8_t put(std::uint32_t number) {
    const std::uint32_t biased = number + kClassesPerLength;
    const int low_bits = 31 - __builtin_clz(biased) - kGolombOrder;
    buffer_ |= std::uint64_t{biased & ((1U << low_bits) - 1)} << held_;
    held_ += low_bits;
    if (held_ >= 32) write(4);
    return static_cast<std::uint8_t>((low_bits - 1) * kClassesPerLength + (biased >> low_bits));
  }

  Bytes take() {
    write((held_ + 7) / 8);
    return std::move(bytes_);
  }

 private:
  void write(int bytes) {
    for (int i = 0; i < bytes; ++i, buffer_ >>= 8, held_ -= 8)
      bytes_.push_back(static_cast<std::uint8_t>(buffer_));
  }

  Bytes bytes_;
  std::uint64_t buffer_ = 0;
  int held_ = 0;
};

/// Throws `damaged_map` at a class that is too large, or past the end of the low bits.
class ExpGolombReader {
 public:
  ExpGolombReader(ByteView low_bits, const char* what)
      : padded_(low_bits.begin(), low_bits.end()), end_(8 * low_bits.size()), checks_({}, what) {
    padded_.resize(padded_.size() + sizeof(std::uint32_t));
  }

  std::uint32_t get(std::uint8_t of_class) {
    const int low_bits = of_class >> kGolombOrder;
    checks_.require(low_bits <= kMostLowBits && position_ + low_bits <= end_);
    std::uint32_t word = 0;
    std::memcpy(&word, &padded_[position_ / 8], sizeof word);
    const std::uint32_t low = word >> position_ % 8 & ((1U << low_bits) - 1);
    position_ += low_bits;
    return ((kClassesPerLength + of_class % kClassesPerLength) << low_bits | low) -
           kClassesPerLength;
  }

  bool done() const { return end_ - position_ < 8; }

 private:
  Bytes padded_;  // A whole word can be read at any position.
  std::size_t position_ = 0, end_;
  ByteReader checks_;
};

}  // namespace changedet::lidar
