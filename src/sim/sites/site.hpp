// Seeded sites, each with a way round it. Every circuit starts near the origin, heading along x.
#pragma once

#include <cstdint>

#include "sim/sites/circuit.hpp"
#include "sim/world/scene.hpp"

namespace changedet::sim {

enum class SiteKind { street, indoor, two_storey, forest };

constexpr bool is_indoors(SiteKind site) {
  return site == SiteKind::indoor || site == SiteKind::two_storey;
}

struct Site {
  Scene scene;
  Circuit circuit;  ///< Out of doors its z is 0, and the ground gives the height.
};

/// From one floor of a building to the next.
inline constexpr double kStoreyM = 3.3;

/// An aisle round storerooms and racks, with offices outside it, under a beamed ceiling. The
/// circuit is `length_m` by 8 m.
Site make_indoor_site(std::uint64_t seed, double length_m);

/// Two such floors, alike but for their furniture. The circuit goes round the lower, up a ramp in
/// the middle, round the upper and down again.
Site make_two_storey_site(std::uint64_t seed, double length_m);

/// A trail, `length_m` by 12 m, through close trees and undergrowth.
Site make_forest_site(std::uint64_t seed, double length_m, Terrain terrain = {});

/// `make_street`, driven out and back.
Site make_street_site(std::uint64_t seed, double length_m, const Terrain& terrain = {});

}  // namespace changedet::sim
