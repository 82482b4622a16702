#include "lidar/format.hpp"

#include "changedet/core/random.hpp"
#include "support/catch.hpp"

using namespace changedet;
using namespace changedet::lidar;

namespace {

constexpr TileKey kFarTile{-53'984, 416'796, 0};

Tile random_tile(Random& random) {
  const auto byte = [&] { return static_cast<std::uint8_t>(random.below(256)); };
  Tile tile;
  for (int i = 0; i < 300; ++i) {
    tile.voxels.at(kFarTile * kTileSide + VoxelKey{byte() % 64, byte() % 64, byte() - 100}) = {
        {byte(), byte(), byte()}, byte(), {byte(), byte(), byte()}, i % 2 == 0};
  }
  return tile;
}

bool is_close(const Voxel& a, const Voxel& b) {
  const bool placed = std::abs(a.offset.x - b.offset.x) <= 16 &&
                      std::abs(a.offset.y - b.offset.y) <= 16 &&
                      std::abs(a.offset.z - b.offset.z) <= 8;
  const bool ranked =
      std::abs(a.intensity - b.intensity) <= 8 && (a.intensity == 0) == (b.intensity == 0);
  return placed && ranked && a.coloured == b.coloured &&
         (!a.coloured || std::abs(a.colour.g - b.colour.g) <= 4);
}

}  // namespace

TEST_CASE("A tile comes back to within its rounding, and a second trip loses nothing") {
  Random random(GENERATE(1, 2, 3));
  const Tile tile = random_tile(random);
  const Tile back = decode_tile(encode(tile), kFarTile);
  REQUIRE(back.voxels.size() == tile.voxels.size());
  for (std::size_t i = 0; i < tile.voxels.size(); ++i) {
    REQUIRE(back.voxels.contains(tile.voxels.key(i)));
    CHECK(is_close(tile.voxels[i], back.voxels[back.voxels.find(tile.voxels.key(i))]));
  }
  CHECK(encode(back) == encode(tile));
}

TEST_CASE("A range view comes back exactly") {
  Random random(4);
  RangeView view(300, 9);
  for (int i = 0; i < 4000; ++i)
    view.set(static_cast<int>(random.below(1024)), 300 + i % 9,
             static_cast<std::uint16_t>(1 + random.below(3000)));
  const RangeView back = decode_view(encode(view));
  int wrong = 0;
  for (int cell = 0; cell < 1024 * 9; ++cell)
    wrong += back.steps_at(cell / 9, 300 + cell % 9) != view.steps_at(cell / 9, 300 + cell % 9);
  CHECK(wrong == 0);
}

TEST_CASE("A blob that is cut short anywhere is called damaged") {
  Random random(5);
  const Tile tile = random_tile(random);
  const Bytes tile_bytes = encode(tile),
              amendment_bytes = encode(Amendment{tile.voxels, tile.voxels});
  for (std::size_t size = 0; size < tile_bytes.size(); size += 37) {
    CHECK_THROWS_WITH(decode_tile({tile_bytes.data(), size}, kFarTile), "damaged lidar tile");
    CHECK_THROWS_WITH(decode_amendment({amendment_bytes.data(), size}), "damaged accepted change");
  }
}
