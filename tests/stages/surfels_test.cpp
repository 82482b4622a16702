#include <map>

#include "changedet/core/random.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

Surfel fitted_in(const SurfelGrid& grid, const Vec3f& to_sensor = {0, 0, 1}) {
  Surfel surfel = *grid.find({0, 0, 0});
  surfel.to_sensor = Direction(to_sensor);
  fit_shape(surfel, grid);
  return surfel;
}

Surfel fitted_in(const KeyBox& filled) {
  SurfelGrid grid;
  fill(grid, filled);
  return fitted_in(grid);
}

}  // namespace

TEST_CASE("A slope is flat, and its normal is on the side that was seen") {
  SurfelGrid grid;
  for (int x = -4; x <= 4; ++x) fill(grid, {{x, -4, x}, {x, 4, x}});
  const float side = GENERATE(1.0F, -1.0F);
  const Surfel surfel = fitted_in(grid, {0, 0, side});
  CHECK(surfel.form == Form::flat);
  CHECK(dot(surfel.axis.get(), Vec3f{-side, 0, side} / std::sqrt(2.0F)) > 0.98F);
  CHECK(surfel.faces({0, 0, side}));
  CHECK_FALSE(surfel.faces({0, 0, -side}));
}

TEST_CASE("A pole is thin, a bush is scattered, and a speck is lone") {
  const Surfel pole = fitted_in(KeyBox{{0, 0, -6}, {0, 0, 6}});
  CHECK(pole.form == Form::thin);
  CHECK(std::abs(pole.axis.get().z) > 0.98F);
  CHECK(fitted_in(keys_around({}, 3)).form == Form::scattered);
  CHECK(fitted_in(keys_around({}, 0)).form == Form::lone);
}

TEST_CASE("The rings of a sparse lidar make a floor together") {
  SurfelGrid grid;
  for (const int y : {-3, 0, 3}) fill(grid, {{-6, y, 0}, {6, y, 0}});
  const Surfel surfel = fitted_in(grid);
  CHECK(surfel.form == Form::flat);
  CHECK(surfel.axis.get().z > 0.98F);
}

TEST_CASE("A grid holds what a std::map does, also when blocks are taken out and put back") {
  Random random(3);
  const auto draw = [&] { return static_cast<int>(random.below(24)) - 12; };
  SurfelGrid grid;
  std::map<VoxelKey, std::uint32_t, KeyOrder> expected;
  for (std::uint32_t i = 1; i <= 2000; ++i) {
    const VoxelKey key{draw(), draw(), draw()};
    grid.at(key).last_scan = expected[key] = i;
  }
  const auto check_grid = [&](int least_x) {
    for (int trial = 0; trial < 30; ++trial) {
      const KeyBox box = keys_around({draw(), draw(), draw()}, trial % 5);
      std::map<VoxelKey, std::uint32_t, KeyOrder> visited, found, wanted;
      grid.for_each_in(box, [&](const Surfel& surfel) { visited[surfel.key] += surfel.last_scan; });
      for_each_key(box, [&](const VoxelKey& key) {
        if (const Surfel* surfel = grid.find(key)) found[key] = surfel->last_scan;
        if (expected.count(key) != 0 && key.x >= least_x) wanted[key] = expected[key];
      });
      REQUIRE((visited == wanted && found == wanted));
      REQUIRE(grid.any_in(box) == !wanted.empty());
    }
  };
  check_grid(-12);
  auto taken = grid.extract_if([](const SurfelBlock& block) { return block.key.x < 0; });
  check_grid(0);
  for (SurfelBlock& block : taken) grid.put(std::move(block));
  check_grid(-12);
}
