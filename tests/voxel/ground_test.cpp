#include "changedet/voxel/ground.hpp"

#include "support/catch.hpp"

using namespace changedet;

namespace {

/// A 24 m square, with one point in the middle of each cell.
template <class Surface>
GroundGrid ground_under(const Surface& z_at) {
  GroundGrid ground;
  ground.reset({-12, -12, 0}, 0.4F, 60);
  for (int row = 0; row < 60; ++row) {
    for (int column = 0; column < 60; ++column) {
      const float x = 0.4F * static_cast<float>(column) - 11.8F,
                  y = 0.4F * static_cast<float>(row) - 11.8F;
      ground.add({x, y, z_at(x, y)});
    }
  }
  ground.estimate();
  return ground;
}

}  // namespace

TEST_CASE("A ramp is ground, and a crate on it is not") {
  const GroundGrid ground = ground_under([](float x, float y) {
    return 0.15F * x + (std::abs(x) < 0.5F && std::abs(y) < 0.5F ? 0.6F : 0);
  });
  CHECK(ground.height_of({9, 3, 1.35F}) == Approx(0).margin(0.04));
  CHECK(ground.height_of({0.2F, 0.2F, 0.63F}) == Approx(0.6).margin(0.15));
}

TEST_CASE("Returns mirrored far below the road do not drag the ground down") {
  const GroundGrid ground = ground_under(
      [](float x, float y) { return std::abs(x) < 0.9F && std::abs(y) < 0.9F ? -9.0F : 0; });
  CHECK(ground.height_of({1.4F, 0.2F, 0}) == Approx(0).margin(0.01));
  CHECK(ground.height_of({0.2F, 0.2F, 1}) == Approx(1).margin(0.01));
}

TEST_CASE("A terrace is ground again a few metres from its wall") {
  const GroundGrid ground = ground_under([](float x, float) { return x > 0 ? 2.0F : 0; });
  CHECK(ground.height_of({4.2F, 0, 2}) == Approx(0).margin(0.01));
  CHECK(ground.height_of({-1, 0, 0}) == Approx(0).margin(0.01));
}
