#include "changedet/voxel/features.hpp"

#include "support/catch.hpp"

using namespace changedet;

namespace {

FeatureVector describe_filled(const KeyBox& box, const Voxel& voxel = {}) {
  Neighbourhood neighbourhood({}, 0.2F);
  for (int x = box.min.x; x <= box.max.x; ++x) {
    for (int y = box.min.y; y <= box.max.y; ++y) {
      for (int z = box.min.z; z <= box.max.z; ++z) neighbourhood.add({x, y, z}, voxel);
    }
  }
  return neighbourhood.features(0.7F);
}

}  // namespace

TEST_CASE("A pole is linear, a wall planar and a bush spherical") {
  const FeatureVector pole = describe_filled({{0, 0, -2}, {0, 0, 2}});
  CHECK(pole[feature::coarse_linear] > 0.9);
  CHECK(pole[feature::coarse_tangent_z] == Approx(1));
  const FeatureVector wall = describe_filled({{0, -2, -2}, {0, 2, 2}});
  CHECK(wall[feature::fine_planar] > 0.85);
  CHECK(wall[feature::fine_normal_z] == Approx(0).margin(1e-3));
  const FeatureVector bush = describe_filled(keys_around({}, 2));
  CHECK(bush[feature::coarse_spherical] > 0.99);
  CHECK(bush[feature::density] == Approx(1));
}

TEST_CASE("One to three voxels have defined features") {
  for (const float value : describe_filled({{0, 0, 0}, {GENERATE(0, 1, 2), 0, 0}}))
    CHECK((value >= 0 && value <= 1.001F));
}

TEST_CASE("Shade changes a voxel's brightness, and hardly its hue") {
  const FeatureVector lit = describe_filled({{}, {}}, {{}, 0, {220, 60, 40}, true});
  const FeatureVector shaded = describe_filled({{}, {}}, {{}, 0, {110, 30, 20}, true});
  CHECK(shaded[feature::brightness] == Approx(lit[feature::brightness] / 2));
  CHECK(shaded[feature::red_green] == Approx(lit[feature::red_green]).margin(0.03));
  CHECK(lit[feature::red_green] > 0.7);
}
