// The colour of a surface at a point, as red, green and blue in 0..255.
#pragma once

#include "sim/sensors/tracer.hpp"
#include "sim/world/noise.hpp"

namespace changedet::sim {

inline Vec3f mixed(const Vec3f& a, const Vec3f& b, float share) { return a + (b - a) * share; }

inline Rgb to_rgb(const Vec3f& colour) {
  const auto byte = [](float v) { return static_cast<std::uint8_t>(std::clamp(v, 0.F, 255.F)); };
  return {byte(colour.x), byte(colour.y), byte(colour.z)};
}

inline float fraction(float v) { return v - std::floor(v); }

/// Rows of windows, each with its own shade, in a wall of bricks.
inline Vec3f facade(const Vec3f& wall, const Vec3f& p) {
  const float bay = (p.x + p.y) / 2.6F, storey = p.z / 2.9F;
  const float inset =
      std::min(0.24F - std::abs(fraction(bay) - 0.5F), 0.25F - std::abs(fraction(storey) - 0.5F));
  const float window = cell_noise({bay, storey, wall.x});
  if (inset > 0 && window < 0.85F) {
    return inset < 0.035F ? Vec3f{225, 222, 214} : Vec3f{38, 50, 66} * (0.6F + 1.6F * window);
  }
  const float course = std::floor(p.z * 5);
  return wall * (0.86F + 0.24F * cell_noise({(p.x + p.y) * 2.2F + course / 2, course, 0}));
}

inline Vec3f albedo(const Hit& hit) {
  const Rgb rgb = hit.material.colour;
  const Vec3f base = Vec3i{rgb.r, rgb.g, rgb.b}.cast<float>();
  const Vec3f& p = hit.texture_point;
  switch (hit.material.pattern) {
    case Pattern::mottled:
      return base * (0.82F + 0.22F * smooth_noise(p * 1.3F) + 0.14F * cell_noise(p * 14));
    case Pattern::planks:
      return base * (fraction(p.z * 6) < 0.14F ? 0.5F : 0.8F + 0.4F * cell_noise({0, 0, p.z * 6}));
    case Pattern::stripes:
      return fraction((p.x + p.z) * 2) < 0.4F ? Vec3f{235, 235, 230} : base;
    case Pattern::facade:
      return facade(base, p);
    case Pattern::leaves:
      return base * (0.6F + 0.35F * smooth_noise(p * 1.7F) + 0.45F * cell_noise(p * 12.5F));
    default:
      return base;
  }
}

}  // namespace changedet::sim
