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
    Surfel& surfel = tile.surfels.emplace_back();
    surfel.key = kFarTile * kTileSide + VoxelKey{byte() % 64, byte() % 64, i - 100};
    surfel.voxel = {{byte(), byte(), byte()}, byte(), {byte(), byte(), byte()}, i % 2 == 0};
    const Vec3f axis = Vec3d{random.normal(), random.normal(), random.normal()}.cast<float>();
    surfel.axis = Direction(axis / norm(axis));
    surfel.form = static_cast<Form>(i % 4);
    surfel.own = RayCounts::of(byte() % 48, byte() % 48);
    surfel.farthest = byte();
    surfel.two_sided = i % 3 == 0;
    surfel.frozen = i % 5 == 0;
    surfel.optional = i % 7 == 0;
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
  const Tile back = decode_tile(encode(tile), kFarTile).tile;
  const Tile again = decode_tile(encode(back), kFarTile).tile;
  REQUIRE(back.surfels.size() == tile.surfels.size());
  for (std::size_t i = 0; i < tile.surfels.size(); ++i) {
    const Surfel &a = tile.surfels[i], &b = back.surfels[i];
    CHECK((a.key == b.key && is_close(a.voxel, b.voxel) && a.form == b.form));
    CHECK((a.two_sided == b.two_sided && a.frozen == b.frozen && a.optional == b.optional));
    CHECK(norm(a.axis.get() - b.axis.get()) < radians(4.5));
    CHECK(b.own.hits == Approx(a.own.hits).epsilon(0.21));
    CHECK(b.own.passes == Approx(a.own.passes).epsilon(0.21));
    CHECK(b.farthest == Approx(a.farthest).epsilon(0.3));
    CHECK((again.surfels[i].axis.get() == b.axis.get() && again.surfels[i].own.hits == b.own.hits));
  }
}

TEST_CASE("A range view comes back exactly") {
  Random random(4);
  std::vector<RangeView::Ray> rays;
  rays.reserve(4000);
  for (int i = 0; i < 4000; ++i) {
    rays.push_back({static_cast<std::uint16_t>(i / 4), static_cast<std::uint16_t>(300 + i % 9),
                    static_cast<std::uint16_t>(1 + random.below(3000))});
  }
  const RangeView back = decode_view(encode(RangeView(rays, 0.025F, 30)));
  CHECK((back.size() == rays.size() && back.step_m() == 0.025F && back.reach_m() == 30));
  int wrong = 0;
  for (const RangeView::Ray& ray : rays) wrong += back.steps_at(ray.column, ray.row) != ray.steps;
  CHECK(wrong == 0);
}

TEST_CASE("A blob that is cut short anywhere is called damaged") {
  Random random(5);
  const Tile tile = random_tile(random);
  MapEdit edit;
  for (const Surfel& surfel : tile.surfels) edit.added.insert(VoxelSet::of({&surfel}));
  edit.removed = edit.added;
  const Bytes tile_bytes = encode(tile), edit_bytes = encode(edit);
  for (std::size_t size = 0; size < tile_bytes.size(); size += 37) {
    CHECK_THROWS_WITH(decode_tile({tile_bytes.data(), size}, kFarTile), "damaged lidar tile");
    CHECK_THROWS_WITH(decode_edit({edit_bytes.data(), size}), "damaged accepted change");
  }
  const std::vector<RangeView::Ray> rays{{0, 0, 1}, {700, 320, 900}, {1023, 639, 65535}};
  const Bytes view_bytes = encode(RangeView(rays, 0.025F, 30));
  CHECK(decode_view(view_bytes).steps_at(1023, 639) == 65535);
  for (std::size_t size = 0; size < view_bytes.size(); ++size)
    CHECK_THROWS_WITH(decode_view({view_bytes.data(), size}), "damaged range view");
}
