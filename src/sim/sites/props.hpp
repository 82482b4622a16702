// Things that come and go.
#pragma once

#include <cstdint>

#include "sim/world/scene.hpp"

namespace changedet::sim {

enum class Prop {
  person,
  lying_person,
  barrel,
  crate,
  rock,
  cone,
  car,
  bush,
  barrier,  ///< A boom at head height on one post; it reaches along x.
  bin,
  bench,
  sign,
  pallets,
  log,
};
inline constexpr int kProps = 14;

/// `seed` varies its size and colours.
Thing make_prop(Prop prop, std::uint64_t seed = 0);

/// One plain solid, with its lowest face `lift_m` above the ground.
Thing make_block(const Vec3f& size, float lift_m = 0, const Material& material = {},
                 Primitive shape = Primitive::box);

}  // namespace changedet::sim
