// Things that stay where they are. Each is centred on its origin, and `seed` varies it.
#pragma once

#include <cstdint>

#include "sim/world/scene.hpp"

namespace changedet::sim {

Thing make_tree(std::uint64_t seed);
Thing make_lamp(std::uint64_t seed);
Thing make_building(float length_m, float depth_m, std::uint64_t seed);

/// These run along x.
Thing make_fence(float length_m, std::uint64_t seed);
Thing make_hedge(float length_m, std::uint64_t seed);
Thing make_gate(float length_m, std::uint64_t seed);

}  // namespace changedet::sim
