#include "lidar/format.hpp"

#include <algorithm>
#include <tuple>

#include "changedet/core/random.hpp"
#include "support/catch.hpp"

using namespace changedet;
using namespace changedet::lidar;

namespace {

constexpr TileKey kFarTile{-53'984, 416'796, 0};

/// In order of blocks and slots. Some blocks are crowded, and others hold one surfel.
std::vector<VoxelKey> random_keys(Random& random) {
  const auto below = [&](int end) { return static_cast<int>(random.below(end)); };
  std::vector<VoxelKey> keys{{0, 0, -999'999'999}, {63, 63, 999'999'999}};
  for (int i = 0; i < 150; ++i) {
    keys.push_back({below(64), below(64), i - 100});
    keys.push_back({below(7), 20 + below(7), below(7) - 3});
  }
  const auto rank = [](const VoxelKey& k) {
    return std::tuple(k.z >> 2, k.y >> 2, k.x >> 2, k.z, k.y, k.x);
  };
  std::sort(keys.begin(), keys.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

Tile random_tile(Random& random) {
  const auto byte = [&] { return static_cast<std::uint8_t>(random.below(256)); };
  Tile tile;
  for (const VoxelKey& key : random_keys(random)) {
    const std::size_t i = tile.surfels.size();
    Surfel& surfel = tile.surfels.emplace_back();
    surfel.key = kFarTile * kTileSide + key;
    surfel.voxel = {{byte(), byte(), byte()}, byte(), {byte(), byte(), byte()}, i % 2 == 0};
    const Vec3f axis = Vec3d{random.normal(), random.normal(), random.normal()}.cast<float>();
    surfel.axis = Direction(axis / norm(axis));
    surfel.form = static_cast<Form>(i % 4);
    surfel.own = RayCounts::of(byte() % 48, byte() % 48);
    surfel.own.brackets = byte() % 5;
    surfel.nearest = byte();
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
         (!a.coloured ||
          std::max({std::abs(a.colour.r - b.colour.r), std::abs(a.colour.g - b.colour.g),
                    std::abs(a.colour.b - b.colour.b)}) <= 4);
}

Tile stored_and_read(const Tile& tile) { return decode_tile(joined(encode(tile)), kFarTile).tile; }

}  // namespace

TEST_CASE("A tile comes back to within its rounding, and a second trip loses nothing") {
  Random random(GENERATE(1, 2, 3));
  const Tile tile = random_tile(random);
  const Tile back = stored_and_read(tile);
  const Tile again = stored_and_read(back);
  REQUIRE(back.surfels.size() == tile.surfels.size());
  for (std::size_t i = 0; i < tile.surfels.size(); ++i) {
    const Surfel &a = tile.surfels[i], &b = back.surfels[i];
    CHECK((a.key == b.key && is_close(a.voxel, b.voxel) && a.form == b.form));
    CHECK((a.two_sided == b.two_sided && a.frozen == b.frozen && a.optional == b.optional));
    CHECK(norm(a.axis.get() - b.axis.get()) < radians(4.5));
    CHECK(b.own.hits == Approx(a.own.hits).epsilon(0.21));
    CHECK(b.own.passes == Approx(a.own.passes).epsilon(0.21));
    CHECK(b.own.brackets == a.own.brackets);
    CHECK(b.nearest == Approx(a.nearest).epsilon(0.3));
    CHECK(b.farthest == Approx(a.farthest).epsilon(0.3));
    CHECK((again.surfels[i].axis.get() == b.axis.get() && again.surfels[i].own.hits == b.own.hits));
  }
}

TEST_CASE("The order of a tile's surfels does not change its blob") {
  Random random(6);
  Tile tile = random_tile(random);
  const BlobSections in_order = encode(tile);
  for (Surfel& surfel : tile.surfels)
    std::swap(surfel, tile.surfels[random.below(tile.surfels.size())]);
  CHECK(encode(tile) == in_order);
  CHECK(stored_and_read(Tile{}).surfels.empty());
}

TEST_CASE("A range view comes back exactly") {
  Random random(4);
  std::vector<RangeView::Ray> rays;
  rays.reserve(4000);
  for (int i = 0; i < 4000; ++i) {
    rays.push_back({static_cast<std::uint16_t>(i / 4), static_cast<std::uint16_t>(300 + i % 9),
                    static_cast<std::uint16_t>(1 + random.below(3000))});
  }
  const RangeView back = decode_view(joined(encode(RangeView(rays, 0.025F, 30))));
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
  const Bytes tile_bytes = joined(encode(tile)), edit_bytes = encode(edit);
  for (std::size_t size = 0; size < tile_bytes.size(); size += 37) {
    CHECK_THROWS_WITH(decode_tile({tile_bytes.data(), size}, kFarTile), "damaged lidar tile");
    CHECK_THROWS_WITH(decode_edit({edit_bytes.data(), size}), "damaged accepted change");
  }
  const std::vector<RangeView::Ray> rays{{0, 0, 1}, {700, 320, 900}, {1023, 639, 65535}};
  const Bytes view_bytes = joined(encode(RangeView(rays, 0.025F, 30)));
  CHECK(decode_view(view_bytes).steps_at(1023, 639) == 65535);
  for (std::size_t size = 0; size < view_bytes.size(); ++size)
    CHECK_THROWS_WITH(decode_view({view_bytes.data(), size}), "damaged range view");
}

TEST_CASE("A blob with any byte changed is read or called damaged") {
  const auto check_each_byte = [](Bytes bytes, const auto& decode) {
    for (std::uint8_t& byte : bytes) {
      byte ^= 0xB5;
      try {
        decode(bytes);
      } catch (const Error& error) {
        CHECK(error.code() == ErrorCode::damaged_map);
      }
      byte ^= 0xB5;
    }
  };
  Random random(7);
  check_each_byte(joined(encode(random_tile(random))),
                  [](ByteView bytes) { decode_tile(bytes, kFarTile); });
  const std::vector<RangeView::Ray> rays{{0, 0, 65535}, {3, 0, 1}, {1023, 639, 900}};
  check_each_byte(joined(encode(RangeView(rays, 0.025F, 30))), decode_view);
}
