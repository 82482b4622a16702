#include <algorithm>
#include <set>

#include "changedet/core/random.hpp"
#include "changedet/voxel/intensity_rank.hpp"
#include "changedet/voxel/voxel.hpp"
#include "support/catch.hpp"

using namespace changedet;

TEST_CASE("A box query finds what a plain search finds, far from the origin too") {
  const VoxelKey centre = GENERATE(VoxelKey{}, VoxelKey{3'455'000, -26'675'000, 2600});
  Random random(1);
  const auto draw = [&] {
    const auto step = [&] { return static_cast<int>(random.below(21)) - 10; };
    return centre + VoxelKey{step(), step(), step()};
  };
  VoxelGrid<int> grid;
  std::set<VoxelKey, KeyOrder> plain;
  for (int i = 0; i < 800; ++i) grid.insert(*plain.insert(draw()).first);
  REQUIRE(grid.size() == plain.size());

  for (int query = 0; query < 100; ++query) {
    KeyBox box;
    box.extend(draw());
    box.extend(draw());
    std::vector<VoxelKey> expected, found;
    std::copy_if(plain.begin(), plain.end(), std::back_inserter(expected),
                 [&](const VoxelKey& key) { return box.contains(key); });
    grid.for_each_in(box, [&](const VoxelKey& key, std::uint32_t i) {
      found.push_back(grid.key(i) == key ? key : VoxelKey{99, 99, 99});
    });
    std::sort(found.begin(), found.end(), KeyOrder());
    CHECK(found == expected);
    CHECK(grid.any_in(box) == !expected.empty());
  }
}

TEST_CASE("Voxels are anchored to the world, and exact at UTM coordinates") {
  const Vec3d point{691'000.31, 5'335'000.07, -0.01};
  for (const Vec3d& sensor : {point + Vec3d{30, -12, 2}, point + Vec3d{-7.77, 0.1, 0}}) {
    const Lattice lattice = Lattice::near(0.2, sensor);
    const auto [key, offset] = lattice.place_of(lattice.to_local(point));
    CHECK(key == VoxelKey{3'455'001, 26'675'000, -1});
    CHECK(norm(world_position(0.2, key, {offset, 0, {}, false}) - point) < 0.001);
  }
}

TEST_CASE("A voxel's mean leaves out the points that lack a colour or an intensity") {
  VoxelMean mean;
  mean.add({{10, 20, 30}, 0, {}, false});
  mean.add({{30, 40, 50}, 100, {200, 100, 50}, true});
  CHECK(mean.mean().offset == Vec3<std::uint8_t>{20, 30, 40});
  CHECK(mean.mean().intensity == 100);
  CHECK(mean.mean().colour.r == 200);
}

TEST_CASE("Intensity ranks do not depend on the sensor's scale") {
  const float scale = GENERATE(1e-4F, 1.0F, 650.0F);
  std::vector<std::uint16_t> bins;
  for (int i = 1; i <= 100; ++i)
    bins.push_back(IntensityRank::bin_of(scale * static_cast<float>(i)));
  CHECK(IntensityRank(bins)(bins[24]) == Approx(0.25 * 255).margin(4));
  CHECK(IntensityRank({bins[3], bins[3]})(bins[3]) == 0);
}

TEST_CASE("A table finds just the blocks that are left, as they are added and taken out") {
  struct Block {
    VoxelKey key;
  };
  Random random(GENERATE(1, 2));
  const auto draw = [&] {
    const auto step = [&](int side) { return static_cast<int>(random.below(side)) - side / 2; };
    return VoxelKey{step(60), step(60), step(4)};
  };
  BlockTable<Block> table;
  std::set<VoxelKey, KeyOrder> plain;
  for (int round = 0; round < 12; ++round) {
    for (int i = 0; i < 500; ++i) table.insert_block(*plain.insert(draw()).first);
    for (const Block& gone :
         table.extract_if([&](const Block& b) { return b.key.x % 5 == round % 5; }))
      REQUIRE(plain.erase(gone.key) == 1);
    REQUIRE(table.blocks().size() == plain.size());
    for (int query = 0; query < 300; ++query) {
      const VoxelKey key = draw();
      const Block* found = table.find_block(key);
      REQUIRE((found != nullptr && found->key == key) == (plain.count(key) == 1));
      // One voxel of each of eight blocks.
      std::size_t near = 0, expected = 0;
      table.any_stored_in({key * 4 - VoxelKey{1, 1, 1}, key * 4}, [&](const Block&, auto slots) {
        near += count_bits(slots);
        return false;
      });
      for_each_key({key - VoxelKey{1, 1, 1}, key}, [&](auto at) { expected += plain.count(at); });
      REQUIRE(near == expected);
    }
  }
}
