#include "sim/sites/site.hpp"
#include "sim/world/random_draws.hpp"

namespace changedet::sim {
namespace {

constexpr float kCircuitWidthM = 8;
constexpr float kAisleM = 2.5F;  // From the circuit to the fronts of the rooms on either side.
constexpr float kOuterM = 5.5F;  // From the circuit to the outer walls.
constexpr float kWallM = 0.15F, kHeadroomM = 3, kDoorHeightM = 2.1F, kDoorWidthM = 1.1F;
constexpr float kSlabM = static_cast<float>(kStoreyM) - kHeadroomM;
constexpr float kRampInsetM = 2;  // From each end of the circuit.
constexpr double kIndoorTurnM = 1.5;
constexpr Material kPlaster{{215, 210, 200}, 0.45F, Pattern::mottled};
constexpr Material kConcrete{{140, 140, 136}, 0.25F, Pattern::mottled};

/// Between two opposite corners.
Solid cuboid(const Vec3f& a, const Vec3f& b, const Material& material,
             Class kind = Class::building) {
  const Vec3f half{std::abs(b.x - a.x) / 2, std::abs(b.y - a.y) / 2, std::abs(b.z - a.z) / 2};
  return {Primitive::box, Posef::from_translation((a + b) / 2), half, material, kind};
}

/// Boards on four legs: a desk has one, and a rack has several.
Thing shelving(const char* name, const Vec3f& size, int boards, Random& random) {
  const Material steel = any_steel(random), wood = any_wood(random);
  Thing thing{name, {}};
  for (int board = 1; board <= boards; ++board) {
    const float top = size.z * static_cast<float>(board) / static_cast<float>(boards);
    thing.solids.push_back(
        standing(Primitive::box, {0, 0, top - 0.04F}, {size.x, size.y, 0.04F}, wood));
  }
  for (const float x : {-size.x / 2, size.x / 2}) {
    for (const float y : {-size.y / 2, size.y / 2}) {
      thing.solids.push_back(standing(Primitive::box, {x, y, 0}, {0.06F, 0.06F, size.z}, steel));
    }
  }
  return thing;
}

Thing stocked_rack(float length_m, Random& random) {
  constexpr int kBoards = 3;
  constexpr float kHeightM = 2.4F;
  Thing rack = shelving("rack", {length_m, 0.9F, kHeightM}, kBoards, random);
  for (int level = 0; level < kBoards; ++level) {
    for (int slot = 0; slot < static_cast<int>(length_m); ++slot) {
      const Vec3f foot{static_cast<float>(slot) + 0.5F - length_m / 2, 0,
                       kHeightM * static_cast<float>(level) / kBoards};
      const Vec3f size{between(random, 0.4F, 0.85F), 0.7F, between(random, 0.3F, 0.65F)};
      if (chance(random, 0.6))
        rack.solids.push_back(standing(Primitive::box, foot, size, any_wood(random)));
    }
  }
  return rack;
}

/// One floor. Its walls follow `seed` alone, and its furniture the level too.
class Storey {
 public:
  Storey(Scene& scene, double length_m, int level, std::uint64_t seed)
      : scene_(scene),
        length_(static_cast<float>(length_m)),
        floor_m_(level * kStoreyM),
        plan_(seed),
        furniture_(scramble(seed) + level) {}

  void add_walls_and_offices() {
    const float left = -kOuterM, right = length_ + kOuterM, front = -kOuterM,
                back = kCircuitWidthM + kOuterM;
    build("outer walls", {cuboid({left, front, 0}, {right, front - kWallM, kHeadroomM}, kPlaster),
                          cuboid({left, back, 0}, {right, back + kWallM, kHeadroomM}, kPlaster),
                          cuboid({left, front, 0}, {left - kWallM, back, kHeadroomM}, kPlaster),
                          cuboid({right, front, 0}, {right + kWallM, back, kHeadroomM}, kPlaster)});
    for_each_bay(left, right, [&](float from, float to) { add_office(from, to, -kAisleM, front); });
    for_each_bay(left, right, [&](float from, float to) {
      add_office(from, to, kCircuitWidthM + kAisleM, back);
    });
  }

  /// Storerooms and racks inside the circuit, with a beam over each bay's end.
  void add_stores() {
    constexpr float kFar = kCircuitWidthM - kAisleM;
    for_each_bay(kAisleM, length_ - kAisleM, [&](float from, float to) {
      build("beam", {cuboid({to, -kOuterM, kHeadroomM - 0.3F},
                            {to + 0.3F, kCircuitWidthM + kOuterM, kHeadroomM}, kConcrete)});
      if (chance(plan_, 0.5)) {
        return build("storeroom", {cuboid({from, kAisleM, 0}, {to, kFar, kHeadroomM}, kPlaster)});
      }
      for (const float y : {kAisleM + 0.5F, kFar - 0.5F}) {
        furnish(stocked_rack(to - from - 1, furniture_), (from + to) / 2, y);
      }
    });
  }

  void add_ceiling() {
    build("ceiling", {slab(-kOuterM, length_ + kOuterM, -kOuterM, kCircuitWidthM + kOuterM)});
  }

  /// A ramp inside the circuit, up through a ceiling that has a parapet round the opening.
  void add_ramp_and_ceiling() {
    constexpr float kFar = kCircuitWidthM - kAisleM, kRise = kStoreyM, kParapetTop = kRise + 1;
    const float foot = kRampInsetM, head = length_ - kRampInsetM;
    build("ceiling",
          {slab(-kOuterM, length_ + kOuterM, -kOuterM, kAisleM),
           slab(-kOuterM, length_ + kOuterM, kFar, kCircuitWidthM + kOuterM),
           slab(-kOuterM, foot, kAisleM, kFar), slab(head, length_ + kOuterM, kAisleM, kFar)});
    build("parapet",
          {cuboid({foot, kAisleM, kRise}, {head, kAisleM - kWallM, kParapetTop}, kPlaster),
           cuboid({foot, kFar, kRise}, {head, kFar + kWallM, kParapetTop}, kPlaster),
           cuboid({foot, kAisleM, kRise}, {foot - kWallM, kFar, kParapetTop}, kPlaster)});
    const float half_pitch = std::atan2(kRise, head - foot) / 2;
    const Solid level = cuboid({0, kAisleM, -kSlabM}, {std::hypot(kRise, head - foot), kFar, 0},
                               kConcrete, Class::road);
    build("ramp", {placed(level, Posef::from_quaternion(0, -std::sin(half_pitch), 0,
                                                        std::cos(half_pitch), {foot, 0, 0}))});
  }

 private:
  static Solid slab(float left, float right, float front, float back) {
    return cuboid({left, front, kHeadroomM}, {right, back, kHeadroomM + kSlabM}, kConcrete);
  }

  void build(const char* name, std::vector<Solid> solids) {
    furnish({name, std::move(solids)}, 0, 0);
  }
  void furnish(Thing thing, float x, float y) { scene_.add_at(std::move(thing), {x, y, floor_m_}); }

  /// Bays differ in length, so that no two stretches of the aisle look the same.
  template <class AddBay>
  void for_each_bay(float from, float end, const AddBay& add_bay) {
    while (from < end) {
      const float next = from + between(plan_, 3.5F, 6.5F), to = end - next < 3 ? end : next;
      add_bay(from, to);
      from = to;
    }
  }

  /// It is open to the aisle, or has a wall there with a doorway.
  void add_office(float from, float to, float front, float back) {
    const float inwards = back > front ? 1 : -1, behind = front + inwards * kWallM;
    build("partition", {cuboid({to, front, 0}, {to + kWallM, back, kHeadroomM}, kPlaster)});
    if (chance(plan_, 0.5)) {
      const float door = between(plan_, from + 0.4F, to - 0.4F - kDoorWidthM);
      build(
          "office front",
          {cuboid({from, front, 0}, {door, behind, kHeadroomM}, kPlaster),
           cuboid({door, front, kDoorHeightM}, {door + kDoorWidthM, behind, kHeadroomM}, kPlaster),
           cuboid({door + kDoorWidthM, front, 0}, {to, behind, kHeadroomM}, kPlaster)});
    }
    const float x = between(furniture_, from + 1.3F, to - 1.3F);
    furnish(chance(furniture_, 0.5) ? shelving("desk", {1.8F, 0.9F, 0.75F}, 1, furniture_)
                                    : stocked_rack(2, furniture_),
            x, back - inwards * 0.55F);
  }

  Scene& scene_;
  float length_;
  double floor_m_;
  Random plan_, furniture_;
};

}  // namespace

Site make_indoor_site(std::uint64_t seed, double length_m) {
  Scene scene(Terrain::paved());
  Storey storey(scene, length_m, 0, seed);
  storey.add_walls_and_offices();
  storey.add_stores();
  storey.add_ceiling();
  constexpr double kWidth = kCircuitWidthM;
  return {std::move(scene),
          {{{2, 0, 0}, {length_m, 0, 0}, {length_m, kWidth, 0}, {0, kWidth, 0}, {0, 0, 0}},
           kIndoorTurnM}};
}

Site make_two_storey_site(std::uint64_t seed, double length_m) {
  Scene scene(Terrain::paved());
  Storey lower(scene, length_m, 0, seed), upper(scene, length_m, 1, seed);
  lower.add_walls_and_offices();
  lower.add_ramp_and_ceiling();
  upper.add_walls_and_offices();
  upper.add_ceiling();

  constexpr double kWidth = kCircuitWidthM;
  const auto lap = [&](double z) {
    return std::array<Vec3d, 4>{
        {{length_m, 0, z}, {length_m, kWidth, z}, {0, kWidth, z}, {0, 0, z}}};
  };
  const std::array<Vec3d, 4> low = lap(0), high = lap(kStoreyM);
  const Vec3d bottom{0, kWidth / 2, 0}, foot{kRampInsetM, kWidth / 2, 0};
  const Vec3d head{length_m - kRampInsetM, kWidth / 2, kStoreyM},
      top{length_m, kWidth / 2, kStoreyM};
  return {std::move(scene),
          {{{2, 0, 0},
            low[0],
            low[1],
            low[2],
            bottom,
            foot,
            head,
            top,
            high[1],
            high[2],
            high[3],
            high[0],
            top,
            head,
            foot,
            bottom,
            low[3]},
           kIndoorTurnM}};
}

}  // namespace changedet::sim
