// Random sizes and materials for the makers of things. Draw in a statement or between braces: the
// order of a call's arguments is up to the compiler.
#pragma once

#include "changedet/core/random.hpp"
#include "sim/world/material.hpp"

namespace changedet::sim {

inline float between(Random& random, float low, float high) {
  return static_cast<float>(random.uniform(low, high));
}

inline bool chance(Random& random, double probability) { return random.uniform() < probability; }

inline Rgb colour_near(Random& random, Rgb colour, float spread) {
  const auto vary = [&](float v) {
    return static_cast<std::uint8_t>(std::clamp(v + between(random, -spread, spread), 0.F, 255.F));
  };
  return {vary(colour.r), vary(colour.g), vary(colour.b)};
}

inline Material any_paint(Random& random, Pattern pattern = Pattern::plain) {
  constexpr Rgb kPaints[] = {{185, 40, 35},   {35, 70, 160},  {225, 225, 220}, {40, 42, 48},
                             {150, 155, 162}, {220, 175, 45}, {45, 115, 85},   {120, 85, 60}};
  return {colour_near(random, kPaints[random.below(std::size(kPaints))], 18),
          between(random, 0.1F, 0.7F), pattern};
}

inline Material any_wood(Random& random) {
  return {colour_near(random, {160, 120, 75}, 14), between(random, 0.3F, 0.5F), Pattern::planks};
}

inline Material any_bark(Random& random) {
  return {colour_near(random, {92, 72, 54}, 8), between(random, 0.25F, 0.4F), Pattern::mottled};
}

inline Material any_steel(Random& random) {
  return {colour_near(random, {135, 140, 145}, 6), between(random, 0.2F, 0.4F)};
}

inline Material any_foliage(Random& random, float leaf_share) {
  return {colour_near(random, {66, 112, 48}, 16), between(random, 0.35F, 0.55F), Pattern::leaves,
          leaf_share};
}

}  // namespace changedet::sim
