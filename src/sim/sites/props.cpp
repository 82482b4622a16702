#include "sim/sites/props.hpp"

#include "sim/world/random_draws.hpp"

namespace changedet::sim {
namespace {

using Solids = std::vector<Solid>;

/// A cylinder along y.
Solid roller(const Vec3f& centre, float radius, float length, const Material& material,
             Class kind) {
  return {Primitive::cylinder,
          Posef::from_quaternion(1, 0, 0, 1, centre),
          {radius, radius, length / 2},
          material,
          kind};
}

Solids person(Random& random) {
  const float h = between(random, 1.5F, 1.92F), w = between(random, 0.4F, 0.52F),
              stride = between(random, 0, 0.14F);
  const Material trousers = any_paint(random, Pattern::mottled),
                 coat = any_paint(random, Pattern::mottled);
  const Material skin{colour_near(random, {190, 145, 115}, 12), 0.35F};
  Solids solids;
  const auto add = [&](Primitive shape, const Vec3f& foot, const Vec3f& size,
                       const Material& look) {
    solids.push_back(standing(shape, foot, size, look, Class::person));
  };
  add(Primitive::cylinder, {0, 0, 0.47F * h}, {0.27F, 0.8F * w, 0.37F * h}, coat);
  add(Primitive::ellipsoid, {0, 0, 0.84F * h}, {0.21F, 0.18F, 0.16F * h}, skin);
  for (const float side : {-1.F, 1.F}) {
    add(Primitive::cylinder, {side * stride, side * w / 5, 0}, {0.17F, 0.16F, h / 2}, trousers);
    add(Primitive::ellipsoid, {-side * stride, side * w / 2, 0.42F * h}, {0.13F, 0.12F, 0.42F * h},
        coat);
  }
  return solids;
}

Solids lying_person(Random& random) {
  Solids solids = person(random);
  const Posef on_its_back = Posef::from_quaternion(0, 1, 0, 1, {-0.85F, 0, 0.16F});
  for (Solid& solid : solids) solid = placed(solid, on_its_back);
  return solids;
}

Solids barrel(Random& random) {
  const float d = between(random, 0.5F, 0.68F), h = between(random, 0.8F, 1.05F);
  const Material paint = any_paint(random, Pattern::mottled), hoop = any_steel(random);
  return {standing(Primitive::cylinder, {}, {d, d, h}, paint),
          standing(Primitive::cylinder, {0, 0, 0.3F * h}, {d + 0.03F, d + 0.03F, 0.04F}, hoop),
          standing(Primitive::cylinder, {0, 0, 0.66F * h}, {d + 0.03F, d + 0.03F, 0.04F}, hoop)};
}

Solids crate(Random& random) {
  const Vec3f size{between(random, 0.5F, 1.4F), between(random, 0.5F, 1),
                   between(random, 0.45F, 1.2F)};
  return {standing(Primitive::box, {}, size, any_wood(random))};
}

Solids rock(Random& random) {
  const float s = between(random, 0.6F, 1.2F);
  const Material stone{colour_near(random, {132, 128, 120}, 8), between(random, 0.2F, 0.4F),
                       Pattern::mottled};
  Solids solids;
  for (int i = 0; i < 3; ++i) {
    const Vec3f foot{between(random, -0.2F, 0.2F), between(random, -0.2F, 0.2F), -0.15F};
    const Vec3f size{between(random, 0.7F, 1.1F), between(random, 0.6F, 1),
                     between(random, 0.6F, 0.9F)};
    solids.push_back(standing(Primitive::ellipsoid, foot * s, size * s, stone));
  }
  return solids;
}

Solids cone(Random& random) {
  const float h = between(random, 0.55F, 0.9F);
  const Material orange{{240, 95, 25}, 0.85F, Pattern::stripes};
  return {standing(Primitive::cone, {}, {0.45F * h, 0.45F * h, h}, orange),
          standing(Primitive::box, {}, {0.55F * h, 0.55F * h, 0.04F}, {{35, 35, 35}, 0.1F})};
}

Solids car(Random& random) {
  const float l = between(random, 3.7F, 4.8F), w = between(random, 1.65F, 1.85F),
              waist = between(random, 0.85F, 1.05F);
  const float cabin = l * between(random, 0.45F, 0.65F), glass = between(random, 0.4F, 0.6F);
  const Material paint = any_paint(random), window{{32, 42, 54}, 0.04F}, tyre{{26, 26, 28}, 0.06F};
  Solids solids{
      standing(Primitive::box, {0, 0, 0.25F}, {l, w, waist - 0.25F}, paint, Class::car),
      standing(Primitive::box, {-l / 12, 0, waist}, {cabin, w - 0.2F, glass}, window, Class::car),
      standing(Primitive::box, {-l / 12, 0, waist + glass}, {cabin, w - 0.2F, 0.06F}, paint,
               Class::car)};
  for (const float side : {-1.F, 1.F}) {
    for (const float end : {-1.F, 1.F}) {
      const Vec3f hub{end * 0.31F * l, side * (w / 2 - 0.09F), 0.32F};
      solids.push_back(roller(hub, 0.32F, 0.22F, tyre, Class::car));
      solids.push_back(standing(Primitive::box, {end * l / 2, side * 0.36F * w, waist - 0.25F},
                                {0.04F, 0.32F, 0.14F}, {{235, 200, 170}, 0.9F}, Class::car));
    }
  }
  return solids;
}

Solids bush(Random& random) {
  const float s = between(random, 0.8F, 1.5F);
  const Material leaves = any_foliage(random, between(random, 0.18F, 0.35F));
  Solids solids;
  for (int i = 0; i < 3; ++i) {
    const Vec3f foot{between(random, -0.25F, 0.25F), between(random, -0.25F, 0.25F), -0.1F};
    const Vec3f size{between(random, 0.8F, 1.1F), between(random, 0.8F, 1.1F),
                     between(random, 0.8F, 1.2F)};
    solids.push_back(standing(Primitive::ellipsoid, foot * s, size * s, leaves, Class::vegetation));
  }
  return solids;
}

Solids barrier(Random& random) {
  const float l = between(random, 2.8F, 4), h = between(random, 1.5F, 1.7F);
  return {standing(Primitive::box, {-l / 2, 0, 0}, {0.14F, 0.14F, h}, any_steel(random)),
          standing(Primitive::box, {0, 0, h}, {l + 0.14F, 0.1F, 0.18F},
                   {{205, 35, 30}, 0.8F, Pattern::stripes})};
}

Solids bin(Random& random) {
  const float w = between(random, 0.5F, 0.7F), h = between(random, 0.9F, 1.15F);
  return {standing(Primitive::box, {}, {w, w, h}, any_paint(random, Pattern::mottled)),
          standing(Primitive::box, {0, 0, h}, {w + 0.08F, w + 0.08F, 0.07F}, any_paint(random))};
}

Solids bench(Random& random) {
  const float l = between(random, 1.4F, 2);
  const Material wood = any_wood(random), steel = any_steel(random);
  return {standing(Primitive::box, {0, 0, 0.42F}, {l, 0.48F, 0.06F}, wood),
          standing(Primitive::box, {0, 0.24F, 0.55F}, {l, 0.05F, 0.36F}, wood),
          standing(Primitive::box, {-0.4F * l, 0, 0}, {0.07F, 0.48F, 0.42F}, steel),
          standing(Primitive::box, {0.4F * l, 0, 0}, {0.07F, 0.48F, 0.42F}, steel)};
}

Solids sign(Random& random) {
  const float h = between(random, 1.1F, 2), w = between(random, 0.55F, 0.9F);
  const Material face{any_paint(random).colour, 0.95F, Pattern::stripes};
  return {standing(Primitive::cylinder, {}, {0.07F, 0.07F, h}, any_steel(random), Class::pole),
          standing(Primitive::box, {0, 0, h}, {0.03F, w, w}, face, Class::traffic_sign)};
}

Solids pallets(Random& random) {
  const Material wood = any_wood(random);
  const auto layers = static_cast<int>(between(random, 3, 8));
  Solids solids;
  for (int i = 0; i < layers; ++i) {
    const Vec3f foot{between(random, -0.08F, 0.08F), between(random, -0.08F, 0.08F),
                     0.17F * static_cast<float>(i)};
    solids.push_back(standing(Primitive::box, foot, {1.2F, 0.8F, 0.13F}, wood));
  }
  return solids;
}

Solids fallen_log(Random& random) {
  const float radius = between(random, 0.18F, 0.3F), length = between(random, 1.5F, 3);
  return {roller({0, 0, radius}, radius, length, any_bark(random), Class::trunk)};
}

}  // namespace

Thing make_prop(Prop prop, std::uint64_t seed) {
  constexpr std::pair<const char*, Solids (*)(Random&)> kMakers[kProps] = {
      {"person", person},   {"lying person", lying_person},
      {"barrel", barrel},   {"crate", crate},
      {"rock", rock},       {"cone", cone},
      {"car", car},         {"bush", bush},
      {"barrier", barrier}, {"bin", bin},
      {"bench", bench},     {"sign", sign},
      {"pallets", pallets}, {"log", fallen_log}};
  const auto& [name, make] = kMakers[static_cast<int>(prop)];
  Random random(seed * kProps + static_cast<int>(prop));
  return {name, make(random)};
}

Thing make_block(const Vec3f& size, float lift_m, const Material& material, Primitive shape) {
  return {"block", {standing(shape, {0, 0, lift_m}, size, material)}};
}

}  // namespace changedet::sim
