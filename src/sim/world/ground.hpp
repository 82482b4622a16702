// The terrain: hills, bumps and a slope, with a kerbed road along the x axis.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/world/material.hpp"

namespace changedet::sim {

struct Terrain {
  double hills_m = 0.5;       ///< How far the land rises and falls.
  double roughness_m = 0.04;  ///< The height of the bumps beside the road.
  double slope = 0;           ///< Rise for each metre along x.
  double road_width_m = 6;    ///< 0 for open country.

  /// The plane z = 0.
  static Terrain flat() { return {0, 0, 0, 0}; }
  /// The same, with road all over it.
  static Terrain paved() { return {0, 0, 0, 1e6}; }
};

class Ground {
 public:
  /// Apart from its slope, the ground repeats itself after this distance.
  static constexpr double kPeriodM = 128;

  Ground(const Terrain& terrain, std::uint64_t seed);

  const Terrain& terrain() const { return terrain_; }
  float height(float x, float y) const;
  Vec3f normal(float x, float y) const;
  Class kind(float y) const;
  Material material(float x, float y) const;

  /// The distance at which a ray meets the ground, or `limit` if it does not before that.
  float intersect(const Vec3f& origin, const Vec3f& direction, float limit) const;

 private:
  Terrain terrain_;
  std::shared_ptr<const std::vector<float>> heights_;  ///< Shared, to keep a scene cheap to copy.
};

}  // namespace changedet::sim
