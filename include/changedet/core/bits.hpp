// Small things that the hot loops need to be quick.
#pragma once

#include <cstdint>

namespace changedet {

/// `&&` and `||` without their branches, for conditions that are cheap and as good as random.
template <class... Bools>
constexpr bool all_true(Bools... conditions) {
  return (static_cast<unsigned>(conditions) & ...) != 0;
}
template <class... Bools>
constexpr bool any_true(Bools... conditions) {
  return (static_cast<unsigned>(conditions) | ...) != 0;
}

/// The compiler's builtin is a library call on baseline x86-64.
inline std::uint32_t count_bits(std::uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

}  // namespace changedet
