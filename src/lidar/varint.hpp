// Whole numbers in as few bytes as they need: seven bits to a byte, lowest first.
#pragma once

#include <cstdint>

#include "changedet/core/bytes.hpp"

namespace changedet::lidar {

inline void put_varint(Bytes& out, std::uint64_t value) {
  for (; value >= 128; value >>= 7) out.push_back(static_cast<std::uint8_t>(value | 128));
  out.push_back(static_cast<std::uint8_t>(value));
}

inline std::uint64_t get_varint(ByteReader& reader) {
  std::uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    reader.require(shift < 49);
    const std::uint64_t byte = reader.get<std::uint8_t>();
    value |= (byte & 127) << shift;
    if (byte < 128) return value;
  }
}

}  // namespace changedet::lidar
