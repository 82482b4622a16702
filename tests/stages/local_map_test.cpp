#include "changedet/map/local_map.hpp"

#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// A floor along x, with many keyframes in each tile of the route. It counts those that it reads.
struct BusyRoute : MemoryMap {
  static constexpr int kTiles = 14, kKeyframesInEach = 60;
  mutable int read = 0;

  BusyRoute() : MemoryMap(kVoxelM) {
    const auto view = std::make_shared<RangeView>();
    for (int x = 0; x < kTiles; ++x) {
      Tile floor;
      for (int i = 0; i < kTileSide; ++i)
        floor.surfels.emplace_back().key = {x * kTileSide + i, 0, 0};
      put_tile({x, 0, 0}, floor);
      for (int i = 0; i < kKeyframesInEach; ++i)
        add_keyframe(
            {Pose::from_translation({(x * kTileSide + i + 0.5) * kVoxelM, 1, 1}), 1, view});
    }
  }

  std::vector<Keyframe> keyframes(const TileKey& key) const override {
    std::vector<Keyframe> all = MemoryMap::keyframes(key);
    read += static_cast<int>(all.size());
    return all;
  }

  std::optional<Keyframe> keyframe(const TileKey& key, std::size_t index) const override {
    const std::vector<Keyframe> all = MemoryMap::keyframes(key);
    if (index >= all.size()) return std::nullopt;
    ++read;
    return all[index];
  }
};

}  // namespace

TEST_CASE("Reading ahead spreads a tile's keyframes over many scans, and loads the same map") {
  const BusyRoute route, same_route;
  LocalMap early(route, kRangeM), late(same_route, kRangeM);
  int most_read = 0;
  for (int scan = 0; scan < 300; ++scan) {
    const Vec3d here{1 + 0.3 * scan, 1, 1};
    route.read = 0;
    early.load_around(here);
    early.read_ahead(here);
    late.load_around(here);
    if (scan > 0) most_read = std::max(most_read, route.read);
    REQUIRE(early.all_tiles() == late.all_tiles());
    REQUIRE(early.keyframes_near(here).size() == late.keyframes_near(here).size());
    REQUIRE(early.surfels().blocks().size() == late.surfels().blocks().size());
  }
  CHECK(most_read > 0);
  CHECK(most_read < BusyRoute::kKeyframesInEach / 4);
}
