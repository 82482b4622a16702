// Where both visits hit a surface, its colour may still have changed.
#pragma once

#include "changedet/voxel/features.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Whether every coloured surfel of the map around a drive's surfel has a clearly different hue.
/// The one that it `touched` usually decides that.
inline bool has_other_hue(const Surfel& surfel, const Surfel& touched, const SurfelGrid& map) {
  constexpr float kLeastChange = 0.1F;
  if (!surfel.voxel.coloured) return false;
  const Vec3f now = opponent_colour(surfel.voxel.colour);
  bool any_coloured = false, any_alike = false;
  const auto compare = [&](const Surfel& other) {
    if (!other.voxel.coloured || any_alike) return;
    const Vec3f before = opponent_colour(other.voxel.colour);
    any_coloured = true;
    any_alike = square(now.y - before.y) + square(now.z - before.z) < square(kLeastChange);
  };
  compare(touched);
  if (!any_alike) map.for_each_in(keys_around(surfel.key, 1), compare);
  return any_coloured && !any_alike;
}

}  // namespace changedet
