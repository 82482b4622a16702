// Seeded sites of any length: a road along x, lined with buildings, gardens and parked cars.
#pragma once

#include <cstdint>

#include "sim/world/scene.hpp"

namespace changedet::sim {

/// The street is built up from x = 0 to `length_m`, and as far beyond as a sensor sees detail.
/// |y| < 2.5 is kept free to drive on. A longer street of the same seed begins with the shorter.
Scene make_street(std::uint64_t seed, double length_m = 40, const Terrain& terrain = {});

/// A street that repeats itself after `Ground::kPeriodM`, so one period's scans serve any length.
Scene make_repeating_street(std::uint64_t seed);

}  // namespace changedet::sim
