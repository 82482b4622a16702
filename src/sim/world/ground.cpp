#include "sim/world/ground.hpp"

#include "changedet/core/random.hpp"
#include "sim/world/noise.hpp"

namespace changedet::sim {
namespace {

constexpr int kSamples = 256;
constexpr float kSamplesPerM = kSamples / Ground::kPeriodM;
constexpr float kKerbM = 0.12F;
constexpr float kSidewalkM = 2;
constexpr double kHillSlopePerM = 0.14;  // Bounds the gradient of `hills`.

/// A few waves that fit the period, within -1..1.
std::vector<float> hills(Random& random) {
  constexpr int kWaves[][2] = {{1, 0}, {0, 2}, {2, 1}, {-1, 3}, {3, -2}};
  std::vector<float> sum(kSamples * kSamples), wave(kSamples);
  for (const auto& [along, across] : kWaves) {
    const double phase = random.uniform(0, 2 * kPi);
    for (int i = 0; i < kSamples; ++i) wave[i] = std::sin(phase + 2 * kPi * i / kSamples) / 5;
    for (int i = 0; i < kSamples * kSamples; ++i) {
      sum[i] += wave[(i % kSamples * along + i / kSamples * across) & (kSamples - 1)];
    }
  }
  return sum;
}

}  // namespace

Ground::Ground(const Terrain& terrain, std::uint64_t seed) : terrain_(terrain) {
  Random random(seed);
  std::vector<float> heights = hills(random);
  for (int i = 0; i < kSamples * kSamples; ++i) {
    const int row = i / kSamples;
    const Class cover = kind(static_cast<float>(std::min(row, kSamples - row)) / kSamplesPerM);
    const double bump = terrain.roughness_m * random.uniform(-1, 1);
    heights[i] = heights[i] * terrain.hills_m + (cover == Class::terrain ? bump : 0);
  }
  heights_ = std::make_shared<const std::vector<float>>(std::move(heights));
}

float Ground::height(float x, float y) const {
  // The bias makes truncation a floor.
  const double u = x * kSamplesPerM + 0x1p24, v = y * kSamplesPerM + 0x1p24;
  const int column = static_cast<int>(u), row = static_cast<int>(v);
  const auto fu = static_cast<float>(u - column), fv = static_cast<float>(v - row);
  const auto line = [&](int r) {
    const float* samples = heights_->data() + (r & (kSamples - 1)) * kSamples;
    const float left = samples[column & (kSamples - 1)];
    return left + (samples[(column + 1) & (kSamples - 1)] - left) * fu;
  };
  const float near = line(row), far = line(row + 1);
  const auto edge = static_cast<float>(terrain_.road_width_m / 2);
  const float kerb = edge > 0 ? std::clamp(std::abs(y) - edge, 0.F, kKerbM) : 0;
  return near + (far - near) * fv + kerb + static_cast<float>(terrain_.slope) * x;
}

Vec3f Ground::normal(float x, float y) const {
  constexpr float kStep = 0.1F;
  const float here = height(x, y);
  const Vec3f n{here - height(x + kStep, y), here - height(x, y + kStep), kStep};
  return n / norm(n);
}

Class Ground::kind(float y) const {
  const double past_kerb = std::abs(y) - terrain_.road_width_m / 2;
  if (terrain_.road_width_m == 0 || past_kerb > kSidewalkM) return Class::terrain;
  return past_kerb > 0 ? Class::sidewalk : Class::road;
}

Material Ground::material(float x, float y) const {
  switch (kind(y)) {
    case Class::road: {
      const bool dash = std::abs(y) < 0.07F && x / 4 - std::floor(x / 4) < 0.5F;
      return dash ? Material{{225, 225, 215}, 0.7F, Pattern::mottled}
                  : Material{{88, 88, 92}, 0.16F, Pattern::mottled};
    }
    case Class::sidewalk: {
      const auto slab = static_cast<std::uint8_t>(140 + 35 * cell_noise({x * 1.5F, y * 1.5F, 0}));
      return {{slab, slab, static_cast<std::uint8_t>(slab - 10)}, 0.3F, Pattern::mottled};
    }
    default:
      return smooth_noise({x / 3, y / 3, 0}) > 0.72F
                 ? Material{{128, 106, 78}, 0.28F, Pattern::mottled}
                 : Material{{92, 128, 58}, 0.42F, Pattern::leaves};
  }
}

float Ground::intersect(const Vec3f& origin, const Vec3f& direction, float limit) const {
  const auto gap_at = [&](float t) {
    const Vec3f p = origin + direction * t;
    return p.z - height(p.x, p.y);
  };
  // No step is longer than the steepest hill needs to close the gap, down to a least stride.
  const auto closing = static_cast<float>(terrain_.hills_m * kHillSlopePerM +
                                          terrain_.slope * direction.x - direction.z);
  if (closing <= 0) return limit;
  const auto bumps = static_cast<float>(2 * terrain_.roughness_m);
  float near = 0, near_gap = gap_at(0), far = 0, far_gap = near_gap;
  while (far_gap > 0) {
    if (far >= limit) return limit;
    near = far;
    near_gap = far_gap;
    far = std::min(limit, near + std::max((near_gap - bumps) / closing, 0.25F + 0.02F * near));
    far_gap = gap_at(far);
  }
  if (far == 0) return limit;  // The ray starts underground.
  const auto crossing = [&] { return near + (far - near) * near_gap / (near_gap - far_gap); };
  for (int i = 0; i < 2; ++i) {
    const float t = crossing(), gap = gap_at(t);
    (gap > 0 ? near : far) = t;
    (gap > 0 ? near_gap : far_gap) = gap;
  }
  return crossing();
}

}  // namespace changedet::sim
