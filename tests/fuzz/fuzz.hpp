// What the fuzz targets share. Each input's first byte picks one of a target's parsers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "changedet/core/error.hpp"

namespace changedet::fuzz {

using Parser = void (*)(std::string_view bytes);

/// What a parser accepts must also hold this.
inline void expect(bool condition) {
  if (!condition) std::abort();
}

/// A parser may refuse its input with an `Error`. Any other exception is a finding.
template <class Parse>
void refusable(const Parse& parse) {
  try {
    parse();
  } catch (const Error& error) {
    expect(*error.what() != '\0');
  }
}

template <std::size_t N>
int run_one(const Parser (&parsers)[N], const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  refusable([&] { parsers[data[0] % N]({reinterpret_cast<const char*>(data) + 1, size - 1}); });
  return 0;
}

}  // namespace changedet::fuzz
