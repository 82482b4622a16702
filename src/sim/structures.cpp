#include "sim/structures.hpp"

#include "sim/dice.hpp"

namespace changedet::sim {
namespace {

constexpr float kFootingM = 1;  // Structures reach this far down, so that none floats on a slope.

Solid founded(Shape shape, float x, float y, Vec3f size, const Material& material, Class kind) {
  size.z += kFootingM;
  return standing(shape, {x, y, -kFootingM}, size, material, kind);
}

/// Upright bars on two rails.
std::vector<Solid> railing(float length_m, float height_m, float pitch_m, float bar_m,
                           const Material& material) {
  std::vector<Solid> solids;
  for (const float z : {0.25F * height_m, 0.8F * height_m}) {
    solids.push_back(
        standing(Shape::box, {0, 0, z}, {length_m, 0.05F, 0.07F}, material, Class::fence));
  }
  const int gaps = std::max(1, static_cast<int>(length_m / pitch_m));
  for (int i = 0; i <= gaps; ++i) {
    const float x = length_m * (static_cast<float>(i) / static_cast<float>(gaps) - 0.5F);
    solids.push_back(founded(Shape::box, x, 0, {bar_m, 0.04F, height_m}, material, Class::fence));
  }
  return solids;
}

}  // namespace

Thing make_tree(std::uint64_t seed) {
  Dice dice(seed);
  const float girth = dice(0.22F, 0.55F), bole = dice(2.1F, 3.2F), crown = dice(2.6F, 4.6F);
  const Material bark = dice.bark(), leaves = dice.foliage(dice(0.05F, 0.12F));
  Thing tree{"tree", {}};
  tree.solids.push_back(
      founded(Shape::cylinder, 0, 0, {girth, girth, bole + crown / 2}, bark, Class::trunk));
  const bool conifer = dice.chance(0.25);
  if (conifer) {
    tree.solids.push_back(standing(Shape::cone, {0, 0, bole}, {crown, crown, 1.7F * crown}, leaves,
                                   Class::vegetation));
  }
  for (int i = 0; i < 4 && !conifer; ++i) {
    const Vec3f shift{dice(-0.28F, 0.28F), dice(-0.28F, 0.28F), dice(0, 0.4F)};
    const Vec3f size{dice(0.65F, 0.95F), dice(0.65F, 0.95F), dice(0.55F, 0.8F)};
    tree.solids.push_back(standing(Shape::ellipsoid, shift * crown + Vec3f{0, 0, bole},
                                   size * crown, leaves, Class::vegetation));
  }
  return tree;
}

Thing make_lamp(std::uint64_t seed) {
  Dice dice(seed);
  const float height = dice(4, 6.5F), girth = dice(0.12F, 0.2F);
  const Material steel = dice.steel();
  return {"lamp",
          {founded(Shape::cylinder, 0, 0, {girth, girth, height}, steel, Class::pole),
           standing(Shape::box, {0, 0, height}, {0.25F, 1.1F, 0.14F}, steel, Class::pole)}};
}

Thing make_building(float length_m, float depth_m, std::uint64_t seed) {
  constexpr Rgb kWalls[] = {{165, 92, 70}, {205, 192, 165}, {150, 152, 156}, {190, 160, 115}};
  Dice dice(seed);
  const float height = dice(3.5F, 10);
  const Material wall{dice.near(kWalls[dice.seed() % 4], 12), dice(0.2F, 0.5F), Pattern::facade};
  const Material roof{dice.near({80, 72, 70}, 8), 0.15F, Pattern::mottled};
  Thing building{"building",
                 {founded(Shape::box, 0, 0, {length_m, depth_m, height}, wall, Class::building),
                  standing(Shape::box, {0, 0, height}, {length_m + 0.7F, depth_m + 0.7F, 0.3F},
                           roof, Class::building)}};
  const float porch_x = dice(-0.3F, 0.3F) * length_m;
  const Vec3f porch{dice(1.5F, 3), depth_m + dice(0.6F, 2), 2.6F};
  building.solids.push_back(
      founded(Shape::box, porch_x, 0, porch, dice.paint(Pattern::planks), Class::building));
  return building;
}

Thing make_fence(float length_m, std::uint64_t seed) {
  Dice dice(seed);
  const float height = dice(1, 1.8F), pitch = dice(0.25F, 0.45F), bar = dice(0.05F, 0.16F);
  return {"fence", railing(length_m, height, pitch, bar, dice.wood())};
}

Thing make_hedge(float length_m, std::uint64_t seed) {
  Dice dice(seed);
  const Vec3f size{length_m, dice(0.7F, 1.2F), dice(0.9F, 1.8F)};
  return {"hedge", {founded(Shape::box, 0, 0, size, dice.foliage(0.25F), Class::vegetation)}};
}

Thing make_gate(float length_m, std::uint64_t seed) {
  Dice dice(seed);
  Thing gate{"gate", railing(length_m, 1.9F, 0.16F, 0.05F, dice.paint())};
  const Material stone{{170, 165, 155}, 0.35F, Pattern::mottled};
  for (const float x : {-length_m / 2, length_m / 2}) {
    gate.solids.push_back(founded(Shape::box, x, 0, {0.45F, 0.45F, 2.2F}, stone, Class::fence));
  }
  return gate;
}

}  // namespace changedet::sim
