// Seeded random numbers that are the same on every platform, as <random>'s distributions are not.
#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>

#include "changedet/core/geometry.hpp"

namespace changedet {

/// SplitMix64's finaliser: every input bit moves every output bit.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }
  std::size_t below(std::size_t bound) { return next() % bound; }
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * kPi * uniform());
  }

  template <class Range>
  void shuffle(Range& range) {
    for (std::size_t n = std::size(range); n > 1; --n) std::swap(range[n - 1], range[below(n)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace changedet
