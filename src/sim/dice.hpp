// Random sizes and materials for the makers of things.
#pragma once

#include "changedet/core/random.hpp"
#include "sim/material.hpp"

namespace changedet::sim {

/// Draw in a statement or between braces: the order of a call's arguments is up to the compiler.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  float operator()(float low, float high) { return static_cast<float>(random_.uniform(low, high)); }
  bool chance(double probability) { return random_.uniform() < probability; }
  std::uint64_t seed() { return random_.next(); }

  Rgb near(Rgb colour, float spread) {
    const auto vary = [&](float v) {
      return static_cast<std::uint8_t>(std::clamp(v + (*this)(-spread, spread), 0.F, 255.F));
    };
    return {vary(colour.r), vary(colour.g), vary(colour.b)};
  }

  Material paint(Pattern pattern = Pattern::plain) {
    constexpr Rgb kPaints[] = {{185, 40, 35},   {35, 70, 160},  {225, 225, 220}, {40, 42, 48},
                               {150, 155, 162}, {220, 175, 45}, {45, 115, 85},   {120, 85, 60}};
    return {near(kPaints[random_.below(std::size(kPaints))], 18), (*this)(0.1F, 0.7F), pattern};
  }
  Material wood() { return {near({160, 120, 75}, 14), (*this)(0.3F, 0.5F), Pattern::planks}; }
  Material bark() { return {near({92, 72, 54}, 8), (*this)(0.25F, 0.4F), Pattern::mottled}; }
  Material steel() { return {near({135, 140, 145}, 6), (*this)(0.2F, 0.4F)}; }
  Material foliage(float leaf_share) {
    return {near({66, 112, 48}, 16), (*this)(0.35F, 0.55F), Pattern::leaves, leaf_share};
  }

 private:
  Random random_;
};

}  // namespace changedet::sim
