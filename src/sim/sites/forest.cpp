#include "sim/sites/props.hpp"
#include "sim/sites/site.hpp"
#include "sim/sites/structures.hpp"
#include "sim/world/random_draws.hpp"

namespace changedet::sim {
namespace {

Thing tall_grass(std::uint64_t seed) {
  Random random(seed);
  const Vec3f size{between(random, 1, 2), between(random, 1, 2), between(random, 0.8F, 1.6F)};
  return {"grass",
          {standing(Primitive::ellipsoid, {0, 0, -size.z / 2}, size, any_foliage(random, 0.12F),
                    Class::vegetation)}};
}

Thing any_bush(std::uint64_t seed) { return make_prop(Prop::bush, seed); }

struct Plant {
  Thing (*make)(std::uint64_t seed);
  double area_each_m2;
};

}  // namespace

Site make_forest_site(std::uint64_t seed, double length_m, Terrain terrain) {
  constexpr double kWidthM = 12, kDepthM = 14;  // The forest goes on this far outside the trail.
  constexpr double kTrailM = 2.2;               // No plant is rooted nearer to its middle.
  terrain.road_width_m = 0;
  Site site{
      Scene(terrain, seed),
      {{{3.5, 0, 0}, {length_m, 0, 0}, {length_m, kWidthM, 0}, {0, kWidthM, 0}, {0, 0, 0}}, 3}};
  const double area_m2 = (length_m + 2 * kDepthM) * (kWidthM + 2 * kDepthM);
  Random random(seed);
  for (const Plant& plant : {Plant{make_tree, 12}, Plant{any_bush, 9}, Plant{tall_grass, 14}}) {
    for (int i = 0; i < static_cast<int>(area_m2 / plant.area_each_m2); ++i) {
      const Vec3d spot{random.uniform(-kDepthM, length_m + kDepthM),
                       random.uniform(-kDepthM, kWidthM + kDepthM), 0};
      if (site.circuit.distance_to(spot) > kTrailM)
        site.scene.add(plant.make(random.next()), spot.x, spot.y);
    }
  }
  return site;
}

}  // namespace changedet::sim
