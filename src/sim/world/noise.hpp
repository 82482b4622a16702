// Patterns that depend only on position, so that every visit meets the same leaves and stains.
#pragma once

#include <cstdint>

#include "changedet/core/geometry.hpp"

namespace changedet::sim {

/// Uniform in 0..1, and the same throughout the unit cube that holds `p`.
float cell_noise(const Vec3f& p);

/// `cell_noise` blended between neighbouring cubes.
float smooth_noise(const Vec3f& p);

}  // namespace changedet::sim
