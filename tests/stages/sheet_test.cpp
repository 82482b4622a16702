#include "changedet/segment/sheet.hpp"

#include "changedet/core/random.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

constexpr std::size_t kLeastSheetSurfels = 200, kLeastThingSurfels = 8;

SurfelGroup seen_from(SurfelGrid& grid, const Vec3f& to_sensor) {
  SurfelGroup group;
  for (SurfelBlock& block : grid.blocks()) {
    for (Surfel& surfel : block.surfels) {
      surfel.to_sensor = Direction(to_sensor);
      group.push_back(&surfel);
    }
  }
  return group;
}

}  // namespace

TEST_CASE("A box is parted from a sparse lawn, and a stray tuft is not") {
  SurfelGrid grid;
  Random random(GENERATE(1, 2, 3));
  for_each_key({{-25, -25, 0}, {25, 25, 1}}, [&](const VoxelKey& key) {
    if (random.uniform() < 0.15) fill(grid, {key, key});
  });
  const KeyBox box{{5, 5, 3}, {7, 7, 6}};
  fill(grid, box);
  fill(grid, {{-15, 10, 3}, {-15, 10, 4}});
  const SurfelGroup group = seen_from(grid, {0, -0.8F, 0.6F});
  const Sheet sheet = find_sheet(group, kLeastSheetSurfels, kLeastThingSurfels).value();
  REQUIRE(sheet.things.size() == 1);
  CHECK(sheet.things[0].size() == 3 * 3 * 4);
  for (const Surfel* surfel : sheet.things[0]) CHECK(box.contains(surfel->key));
  CHECK(sheet.surfels.size() == group.size() - 3 * 3 * 4);
  CHECK_FALSE(find_sheet(group, group.size() + 1, kLeastThingSurfels));
}

TEST_CASE("A lorry's side is not parted from its back face") {
  SurfelGrid grid;
  fill(grid, {{0, 0, 0}, {GENERATE(30, 60), 0, 15}});
  fill(grid, {{0, 1, 0}, {0, 12, 15}});
  const std::optional<Sheet> sheet =
      find_sheet(seen_from(grid, {-0.6F, -0.8F, 0}), kLeastSheetSurfels, kLeastThingSurfels);
  CHECK((!sheet || sheet->things.empty()));
}
