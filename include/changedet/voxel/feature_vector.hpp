// What describes a voxel (Neuman 3.2). Every feature lies in about 0..1.
#pragma once

#include <array>
#include <cstddef>

namespace changedet {

namespace feature {
enum Index : std::size_t {
  // Shape within one voxel of the centre: the shares sum to 1, and directions are their |z|.
  fine_linear,
  fine_planar,
  fine_spherical,
  fine_tangent_z,
  fine_normal_z,
  // The same within two voxels.
  coarse_linear,
  coarse_planar,
  coarse_spherical,
  coarse_tangent_z,
  coarse_normal_z,
  height,   ///< Above the local ground, compressed.
  density,  ///< The occupied share of the neighbourhood.
  // Without intensity or colour, these take the neutral 0.5, and `texture` and `coloured` 0.
  intensity,
  brightness,
  red_green,
  yellow_blue,
  texture,
  coloured,
  count
};
}  // namespace feature

using FeatureVector = std::array<float, feature::count>;

/// The features as a sensor without a camera gives them.
inline FeatureVector without_colour(FeatureVector features) {
  features[feature::brightness] = features[feature::red_green] = 0.5F;
  features[feature::yellow_blue] = 0.5F;
  features[feature::texture] = features[feature::coloured] = 0;
  return features;
}

inline FeatureVector without_intensity(FeatureVector features) {
  features[feature::intensity] = 0.5F;
  return features;
}

}  // namespace changedet
