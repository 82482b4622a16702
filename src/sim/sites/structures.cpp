#include "sim/sites/structures.hpp"

#include "sim/world/random_draws.hpp"

namespace changedet::sim {
namespace {

constexpr float kFootingM = 1;  // Structures reach this far down, so that none floats on a slope.

Solid founded(Primitive shape, float x, float y, Vec3f size, const Material& material, Class kind) {
  size.z += kFootingM;
  return standing(shape, {x, y, -kFootingM}, size, material, kind);
}

/// Upright bars on two rails.
std::vector<Solid> railing(float length_m, float height_m, float pitch_m, float bar_m,
                           const Material& material) {
  std::vector<Solid> solids;
  for (const float z : {0.25F * height_m, 0.8F * height_m}) {
    solids.push_back(
        standing(Primitive::box, {0, 0, z}, {length_m, 0.05F, 0.07F}, material, Class::fence));
  }
  const int gaps = std::max(1, static_cast<int>(length_m / pitch_m));
  for (int i = 0; i <= gaps; ++i) {
    const float x = length_m * (static_cast<float>(i) / static_cast<float>(gaps) - 0.5F);
    solids.push_back(
        founded(Primitive::box, x, 0, {bar_m, 0.04F, height_m}, material, Class::fence));
  }
  return solids;
}

}  // namespace

Thing make_tree(std::uint64_t seed) {
  Random random(seed);
  const float girth = between(random, 0.22F, 0.55F), bole = between(random, 2.1F, 3.2F),
              crown = between(random, 2.6F, 4.6F);
  const Material bark = any_bark(random),
                 leaves = any_foliage(random, between(random, 0.05F, 0.12F));
  Thing tree{"tree", {}};
  tree.solids.push_back(
      founded(Primitive::cylinder, 0, 0, {girth, girth, bole + crown / 2}, bark, Class::trunk));
  const bool conifer = chance(random, 0.25);
  if (conifer) {
    tree.solids.push_back(standing(Primitive::cone, {0, 0, bole}, {crown, crown, 1.7F * crown},
                                   leaves, Class::vegetation));
  }
  for (int i = 0; i < 4 && !conifer; ++i) {
    const Vec3f shift{between(random, -0.28F, 0.28F), between(random, -0.28F, 0.28F),
                      between(random, 0, 0.4F)};
    const Vec3f size{between(random, 0.65F, 0.95F), between(random, 0.65F, 0.95F),
                     between(random, 0.55F, 0.8F)};
    tree.solids.push_back(standing(Primitive::ellipsoid, shift * crown + Vec3f{0, 0, bole},
                                   size * crown, leaves, Class::vegetation));
  }
  return tree;
}

Thing make_lamp(std::uint64_t seed) {
  Random random(seed);
  const float height = between(random, 4, 6.5F), girth = between(random, 0.12F, 0.2F);
  const Material steel = any_steel(random);
  return {"lamp",
          {founded(Primitive::cylinder, 0, 0, {girth, girth, height}, steel, Class::pole),
           standing(Primitive::box, {0, 0, height}, {0.25F, 1.1F, 0.14F}, steel, Class::pole)}};
}

Thing make_building(float length_m, float depth_m, std::uint64_t seed) {
  constexpr Rgb kWalls[] = {{165, 92, 70}, {205, 192, 165}, {150, 152, 156}, {190, 160, 115}};
  Random random(seed);
  const float height = between(random, 3.5F, 10);
  const Material wall{colour_near(random, kWalls[random.next() % 4], 12),
                      between(random, 0.2F, 0.5F), Pattern::facade};
  const Material roof{colour_near(random, {80, 72, 70}, 8), 0.15F, Pattern::mottled};
  Thing building{"building",
                 {founded(Primitive::box, 0, 0, {length_m, depth_m, height}, wall, Class::building),
                  standing(Primitive::box, {0, 0, height}, {length_m + 0.7F, depth_m + 0.7F, 0.3F},
                           roof, Class::building)}};
  const float porch_x = between(random, -0.3F, 0.3F) * length_m;
  const Vec3f porch{between(random, 1.5F, 3), depth_m + between(random, 0.6F, 2), 2.6F};
  building.solids.push_back(founded(Primitive::box, porch_x, 0, porch,
                                    any_paint(random, Pattern::planks), Class::building));
  return building;
}

Thing make_fence(float length_m, std::uint64_t seed) {
  Random random(seed);
  const float height = between(random, 1, 1.8F), pitch = between(random, 0.25F, 0.45F),
              bar = between(random, 0.05F, 0.16F);
  return {"fence", railing(length_m, height, pitch, bar, any_wood(random))};
}

Thing make_hedge(float length_m, std::uint64_t seed) {
  Random random(seed);
  const Vec3f size{length_m, between(random, 0.7F, 1.2F), between(random, 0.9F, 1.8F)};
  return {"hedge",
          {founded(Primitive::box, 0, 0, size, any_foliage(random, 0.25F), Class::vegetation)}};
}

Thing make_gate(float length_m, std::uint64_t seed) {
  Random random(seed);
  Thing gate{"gate", railing(length_m, 1.9F, 0.16F, 0.05F, any_paint(random))};
  const Material stone{{170, 165, 155}, 0.35F, Pattern::mottled};
  for (const float x : {-length_m / 2, length_m / 2}) {
    gate.solids.push_back(founded(Primitive::box, x, 0, {0.45F, 0.45F, 2.2F}, stone, Class::fence));
  }
  return gate;
}

}  // namespace changedet::sim
