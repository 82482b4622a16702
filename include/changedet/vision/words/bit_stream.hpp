// Packs numbers into as many bits as their range needs, lowest bit first, and reads them back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "changedet/core/bytes.hpp"

namespace changedet::words {

/// The bits that tell `range` values apart.
constexpr int bits_for(std::size_t range) {
  int bits = 0;
  while ((std::size_t{1} << bits) < range) ++bits;
  return bits;
}

class BitWriter {
 public:
  /// Throws `invalid_argument` unless `value` is below `range`.
  void put(std::size_t value, std::size_t range) {
    if (value >= range) throw Error(ErrorCode::invalid_argument, "a value does not fit its code");
    for (int bit = 0, bits = bits_for(range); bit < bits; ++bit, ++position_) {
      if (position_ % 8 == 0) bytes_.push_back(0);
      bytes_.back() |= static_cast<std::uint8_t>((value >> bit & 1) << position_ % 8);
    }
  }

  Bytes take() { return std::move(bytes_); }

 private:
  Bytes bytes_;
  std::size_t position_ = 0;
};

/// Throws `damaged_map` at a value out of range, or past the end.
class BitReader {
 public:
  BitReader(ByteView bytes, const char* what) : bytes_(bytes, what) {}

  int get(std::size_t range) {
    const int bits = bits_for(range);
    for (; held_ < bits; held_ += 8) buffer_ |= std::uint64_t{bytes_.get<std::uint8_t>()} << held_;
    const std::uint64_t value = buffer_ & ((std::uint64_t{1} << bits) - 1);
    buffer_ >>= bits;
    held_ -= bits;
    require(value < range);
    return static_cast<int>(value);
  }

  bool done() const { return bytes_.done(); }
  void require(bool condition) const { bytes_.require(condition); }

 private:
  ByteReader bytes_;
  std::uint64_t buffer_ = 0;
  int held_ = 0;
};

}  // namespace changedet::words
