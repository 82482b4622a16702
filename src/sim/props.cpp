#include "sim/props.hpp"

#include "sim/dice.hpp"

namespace changedet::sim {
namespace {

using Solids = std::vector<Solid>;

/// A cylinder along y.
Solid roller(const Vec3f& centre, float radius, float length, const Material& material,
             Class kind) {
  return {Shape::cylinder,
          Posef::from_quaternion(1, 0, 0, 1, centre),
          {radius, radius, length / 2},
          material,
          kind};
}

Solids person(Dice& dice) {
  const float h = dice(1.5F, 1.92F), w = dice(0.4F, 0.52F), stride = dice(0, 0.14F);
  const Material trousers = dice.paint(Pattern::mottled), coat = dice.paint(Pattern::mottled);
  const Material skin{dice.near({190, 145, 115}, 12), 0.35F};
  Solids solids;
  const auto add = [&](Shape shape, const Vec3f& foot, const Vec3f& size, const Material& look) {
    solids.push_back(standing(shape, foot, size, look, Class::person));
  };
  add(Shape::cylinder, {0, 0, 0.47F * h}, {0.27F, 0.8F * w, 0.37F * h}, coat);
  add(Shape::ellipsoid, {0, 0, 0.84F * h}, {0.21F, 0.18F, 0.16F * h}, skin);
  for (const float side : {-1.F, 1.F}) {
    add(Shape::cylinder, {side * stride, side * w / 5, 0}, {0.17F, 0.16F, h / 2}, trousers);
    add(Shape::ellipsoid, {-side * stride, side * w / 2, 0.42F * h}, {0.13F, 0.12F, 0.42F * h},
        coat);
  }
  return solids;
}

Solids lying_person(Dice& dice) {
  Solids solids = person(dice);
  const Posef on_its_back = Posef::from_quaternion(0, 1, 0, 1, {-0.85F, 0, 0.16F});
  for (Solid& solid : solids) solid = placed(solid, on_its_back);
  return solids;
}

Solids barrel(Dice& dice) {
  const float d = dice(0.5F, 0.68F), h = dice(0.8F, 1.05F);
  const Material paint = dice.paint(Pattern::mottled), hoop = dice.steel();
  return {standing(Shape::cylinder, {}, {d, d, h}, paint),
          standing(Shape::cylinder, {0, 0, 0.3F * h}, {d + 0.03F, d + 0.03F, 0.04F}, hoop),
          standing(Shape::cylinder, {0, 0, 0.66F * h}, {d + 0.03F, d + 0.03F, 0.04F}, hoop)};
}

Solids crate(Dice& dice) {
  const Vec3f size{dice(0.5F, 1.4F), dice(0.5F, 1), dice(0.45F, 1.2F)};
  return {standing(Shape::box, {}, size, dice.wood())};
}

Solids rock(Dice& dice) {
  const float s = dice(0.6F, 1.2F);
  const Material stone{dice.near({132, 128, 120}, 8), dice(0.2F, 0.4F), Pattern::mottled};
  Solids solids;
  for (int i = 0; i < 3; ++i) {
    const Vec3f foot{dice(-0.2F, 0.2F), dice(-0.2F, 0.2F), -0.15F};
    const Vec3f size{dice(0.7F, 1.1F), dice(0.6F, 1), dice(0.6F, 0.9F)};
    solids.push_back(standing(Shape::ellipsoid, foot * s, size * s, stone));
  }
  return solids;
}

Solids cone(Dice& dice) {
  const float h = dice(0.55F, 0.9F);
  const Material orange{{240, 95, 25}, 0.85F, Pattern::stripes};
  return {standing(Shape::cone, {}, {0.45F * h, 0.45F * h, h}, orange),
          standing(Shape::box, {}, {0.55F * h, 0.55F * h, 0.04F}, {{35, 35, 35}, 0.1F})};
}

Solids car(Dice& dice) {
  const float l = dice(3.7F, 4.8F), w = dice(1.65F, 1.85F), waist = dice(0.85F, 1.05F);
  const float cabin = l * dice(0.45F, 0.65F), glass = dice(0.4F, 0.6F);
  const Material paint = dice.paint(), window{{32, 42, 54}, 0.04F}, tyre{{26, 26, 28}, 0.06F};
  Solids solids{
      standing(Shape::box, {0, 0, 0.25F}, {l, w, waist - 0.25F}, paint, Class::car),
      standing(Shape::box, {-l / 12, 0, waist}, {cabin, w - 0.2F, glass}, window, Class::car),
      standing(Shape::box, {-l / 12, 0, waist + glass}, {cabin, w - 0.2F, 0.06F}, paint,
               Class::car)};
  for (const float side : {-1.F, 1.F}) {
    for (const float end : {-1.F, 1.F}) {
      const Vec3f hub{end * 0.31F * l, side * (w / 2 - 0.09F), 0.32F};
      solids.push_back(roller(hub, 0.32F, 0.22F, tyre, Class::car));
      solids.push_back(standing(Shape::box, {end * l / 2, side * 0.36F * w, waist - 0.25F},
                                {0.04F, 0.32F, 0.14F}, {{235, 200, 170}, 0.9F}, Class::car));
    }
  }
  return solids;
}

Solids bush(Dice& dice) {
  const float s = dice(0.8F, 1.5F);
  const Material leaves = dice.foliage(dice(0.18F, 0.35F));
  Solids solids;
  for (int i = 0; i < 3; ++i) {
    const Vec3f foot{dice(-0.25F, 0.25F), dice(-0.25F, 0.25F), -0.1F};
    const Vec3f size{dice(0.8F, 1.1F), dice(0.8F, 1.1F), dice(0.8F, 1.2F)};
    solids.push_back(standing(Shape::ellipsoid, foot * s, size * s, leaves, Class::vegetation));
  }
  return solids;
}

Solids barrier(Dice& dice) {
  const float l = dice(2.8F, 4), h = dice(1.5F, 1.7F);
  return {standing(Shape::box, {-l / 2, 0, 0}, {0.14F, 0.14F, h}, dice.steel()),
          standing(Shape::box, {0, 0, h}, {l + 0.14F, 0.1F, 0.18F},
                   {{205, 35, 30}, 0.8F, Pattern::stripes})};
}

Solids bin(Dice& dice) {
  const float w = dice(0.5F, 0.7F), h = dice(0.9F, 1.15F);
  return {standing(Shape::box, {}, {w, w, h}, dice.paint(Pattern::mottled)),
          standing(Shape::box, {0, 0, h}, {w + 0.08F, w + 0.08F, 0.07F}, dice.paint())};
}

Solids bench(Dice& dice) {
  const float l = dice(1.4F, 2);
  const Material wood = dice.wood(), steel = dice.steel();
  return {standing(Shape::box, {0, 0, 0.42F}, {l, 0.48F, 0.06F}, wood),
          standing(Shape::box, {0, 0.24F, 0.55F}, {l, 0.05F, 0.36F}, wood),
          standing(Shape::box, {-0.4F * l, 0, 0}, {0.07F, 0.48F, 0.42F}, steel),
          standing(Shape::box, {0.4F * l, 0, 0}, {0.07F, 0.48F, 0.42F}, steel)};
}

Solids sign(Dice& dice) {
  const float h = dice(1.1F, 2), w = dice(0.55F, 0.9F);
  const Material face{dice.paint().colour, 0.95F, Pattern::stripes};
  return {standing(Shape::cylinder, {}, {0.07F, 0.07F, h}, dice.steel(), Class::pole),
          standing(Shape::box, {0, 0, h}, {0.03F, w, w}, face, Class::traffic_sign)};
}

Solids pallets(Dice& dice) {
  const Material wood = dice.wood();
  const auto layers = static_cast<int>(dice(3, 8));
  Solids solids;
  for (int i = 0; i < layers; ++i) {
    const Vec3f foot{dice(-0.08F, 0.08F), dice(-0.08F, 0.08F), 0.17F * static_cast<float>(i)};
    solids.push_back(standing(Shape::box, foot, {1.2F, 0.8F, 0.13F}, wood));
  }
  return solids;
}

Solids fallen_log(Dice& dice) {
  const float radius = dice(0.18F, 0.3F), length = dice(1.5F, 3);
  return {roller({0, 0, radius}, radius, length, dice.bark(), Class::trunk)};
}

}  // namespace

Thing make_prop(Prop prop, std::uint64_t seed) {
  constexpr std::pair<const char*, Solids (*)(Dice&)> kMakers[kProps] = {
      {"person", person},   {"lying person", lying_person},
      {"barrel", barrel},   {"crate", crate},
      {"rock", rock},       {"cone", cone},
      {"car", car},         {"bush", bush},
      {"barrier", barrier}, {"bin", bin},
      {"bench", bench},     {"sign", sign},
      {"pallets", pallets}, {"log", fallen_log}};
  const auto& [name, make] = kMakers[static_cast<int>(prop)];
  Dice dice(seed * kProps + static_cast<int>(prop));
  return {name, make(dice)};
}

Thing make_block(const Vec3f& size, float lift_m, const Material& material, Shape shape) {
  return {"block", {standing(shape, {0, 0, lift_m}, size, material)}};
}

}  // namespace changedet::sim
