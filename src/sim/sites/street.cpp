#include "sim/sites/street.hpp"

#include "sim/sites/props.hpp"
#include "sim/sites/site.hpp"
#include "sim/sites/structures.hpp"
#include "sim/world/random_draws.hpp"

namespace changedet::sim {
namespace {

constexpr float kLotM = 32;
constexpr int kLotsBeyond = 2;

/// One side of the street, from `start_x` for kLotM.
class Lot {
 public:
  Lot(Scene& scene, double start_x, float side, std::uint64_t seed)
      : scene_(scene), start_x_(start_x), side_(side), random_(seed) {}

  void build() {
    const bool park = chance(random_, 0.25);
    if (!park) add_building();
    add_boundary();
    if (chance(random_, 0.6)) scatter(make_prop(Prop::car, random_.next()), 3.9F, 4.1F, 1.2, 0.05F);
    scatter(make_lamp(random_.next()), 4.6F, 5, 0.5, 0);
    for (int i = 0; i < (park ? 10 : 4); ++i) scatter(make_tree(random_.next()), 6, 24, 1.5);
    for (int i = 0; i < (park ? 9 : 5); ++i) {
      scatter(make_prop(Prop::bush, random_.next()), 6, 16, 0.8);
    }
    for (const Prop prop : {Prop::rock, Prop::bin, Prop::bench, Prop::sign}) {
      if (chance(random_, 0.4)) scatter(make_prop(prop, random_.next()), 5, 10, 1);
    }
  }

 private:
  void put(Thing thing, float along, float out, float yaw_rad = 0) {
    scene_.add(std::move(thing), start_x_ + along, side_ * out, yaw_rad);
  }

  /// Leaves the thing out if its spot is taken.
  void scatter(Thing thing, float nearest, float farthest, double room_m, float turn = kPi) {
    const float along = between(random_, 3, kLotM - 3), out = between(random_, nearest, farthest);
    const float yaw_rad = between(random_, -turn, turn);
    if (scene_.is_clear(start_x_ + along, side_ * out, room_m)) {
      put(std::move(thing), along, out, yaw_rad);
    }
  }

  void add_building() {
    const float length = between(random_, 10, 22), depth = between(random_, 7, 11),
                front = between(random_, 13, 18);
    const float along = between(random_, length / 2 + 2, kLotM - length / 2 - 2),
                yaw_rad = between(random_, -0.1F, 0.1F);
    put(make_building(length, depth, random_.next()), along, front + depth / 2, yaw_rad);
  }

  void add_boundary() {
    constexpr float kGateM = 3.6F;
    const float length = between(random_, 6, 13),
                start = between(random_, 2, kLotM - length - kGateM - 3);
    const float out = between(random_, 9.5F, 11.5F);
    const auto make = chance(random_, 0.65) ? make_fence : make_hedge;
    put(make(length, random_.next()), start + length / 2, out);
    put(make_gate(kGateM, random_.next()), start + length + 0.3F + kGateM / 2, out);
  }

  Scene& scene_;
  double start_x_;
  float side_;
  Random random_;
};

Scene build_street(std::uint64_t seed, double length_m, const Terrain& terrain, int period_lots) {
  Scene scene(terrain, seed);
  const int lots = static_cast<int>(std::ceil(length_m / kLotM));
  for (int lot = -kLotsBeyond; lot < lots + kLotsBeyond; ++lot) {
    const std::uint64_t lot_seed = scramble(seed) + 2 * ((lot + kLotsBeyond) % period_lots);
    Lot(scene, lot * kLotM, 1, lot_seed).build();
    Lot(scene, lot * kLotM, -1, lot_seed + 1).build();
  }
  return scene;
}

}  // namespace

Scene make_street(std::uint64_t seed, double length_m, const Terrain& terrain) {
  return build_street(seed, length_m, terrain, std::numeric_limits<int>::max());
}

Site make_street_site(std::uint64_t seed, double length_m, const Terrain& terrain) {
  constexpr double kSideM = 0.7;  // Of the middle of the road.
  const double end = length_m + 1;
  return {
      make_street(seed, length_m, terrain),
      {{{0, -kSideM, 0}, {end, -kSideM, 0}, {end, kSideM, 0}, {-1, kSideM, 0}, {-1, -kSideM, 0}},
       0.9 * kSideM}};
}

Scene make_repeating_street(std::uint64_t seed) {
  return build_street(seed, Ground::kPeriodM, {}, Ground::kPeriodM / kLotM);
}

}  // namespace changedet::sim
