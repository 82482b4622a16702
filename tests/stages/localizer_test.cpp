#include "changedet/align/localizer.hpp"

#include "stages/mapped_yard.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

struct YardLocalizer {
  IcpLocalizer localizer;
  LocalMap map{yard_map(), kRangeM};
  sim::Scene scene = yard_with({kYardShed});
  std::uint64_t seed = 20;

  explicit YardLocalizer(SearchScope search) : localizer({2, radians(5), search}) {}

  Localization localize(const Pose& truth, const Pose& given) {
    return localizer.localize(filtered(sim::cast(scene, wide_lidar(), truth, ++seed)), given, map);
  }
};

void check_placed_at(const Localization& found, const Pose& truth) {
  REQUIRE(found.status == FrameStatus::ok);
  const Pose error = truth.inverse() * found.alignment.map_from_sensor;
  CHECK(norm(error.translation) < 0.05);
  CHECK(error.angle_rad() < radians(0.3));
}

}  // namespace

TEST_CASE("The localizer corrects a pose within its stated error, also where things have changed") {
  YardLocalizer yard(SearchScope::never);
  if (GENERATE(false, true)) yard.scene = yard_with({kYardVan});
  const Pose map_from_drive = Pose::from_yaw(radians(3), {1.2, -0.9, 0.1});
  CHECK_FALSE(yard.localizer.map_from_drive());
  for (int i = 0; i < 3; ++i) {
    const Pose truth = kInYard * Pose::from_translation({0.5 * i, 0, 0});
    check_placed_at(yard.localize(truth, map_from_drive.inverse() * truth), truth);
  }
  const Pose found = yard.localizer.map_from_drive().value();
  CHECK(norm(found.translation - map_from_drive.translation) < 0.05);
}

TEST_CASE("Walls just past the map's range do not pull exact odometry onto the posts before them") {
  constexpr float kMappedM = 20;
  sim::Scene scene;
  add_box(scene, {{-9, 3, 0}, {-7, 4.5, 3}});
  add_box(scene, {{-10, -5.5, 0}, {-8, -4, 3}});
  for (int post = -4; post <= 4; ++post) {
    const double y = 2.3 * post, x = std::sqrt(square(kMappedM - 0.2) - y * y);
    add_box(scene, {{x, y - 0.3, 0}, {x + 0.6, y + 0.3, 2}});
    add_box(scene, {{x + 0.5, y - 1, 0}, {x + 1.3, y + 1, 3}});
  }
  MemoryMap store(kVoxelM);
  MapWriter writer(store, {kMappedM});
  for (int i = 0; i < 6; ++i) {
    const Pose pose = Pose::from_translation({i - 5.0, 0, 1.5});
    const sim::Sweep sweep = sim::cast(scene, wide_lidar(64, 720), pose, i);
    writer.add(place_scan(filter_scan(sweep.scan(), 0.3F, kMappedM), pose, kVoxelM, kNoiseM), 0,
               0.5 * i, nullptr);
  }
  writer.finish();
  LocalMap map(store, kMappedM);
  IcpLocalizer localizer({2, radians(5), SearchScope::never});
  for (int i = 0; i < 10; ++i) {
    const Pose truth = Pose::from_translation({1.5 * i, 0.3, 1.5});
    const sim::Sweep sweep = sim::cast(scene, wide_lidar(64, 720), truth, 10 + i);
    const Localization found =
        localizer.localize(filter_scan(sweep.scan(), 0.3F, kMappedM), truth, map);
    REQUIRE(found.status == FrameStatus::ok);
    CHECK(norm(found.alignment.map_from_sensor.translation - truth.translation) < kVoxelM);
  }
}

TEST_CASE("Odometry that has just slipped does not vouch for a scan that half fits") {
  YardLocalizer yard(SearchScope::never);
  const auto step = [](double x) { return kInYard * Pose::from_translation({x, 0, 0}); };
  const double slip_m = GENERATE(0.0, 1.6);
  check_placed_at(yard.localize(step(0), step(0)), step(0));
  check_placed_at(yard.localize(step(0.5), step(0.5 + slip_m)), step(0.5));
  // One wall is left and things have come, so that the scan conflicts with the map both ways.
  yard.scene = sim::Scene();
  for (const Box& thing : {Box{{-9, -7, 0}, {-8.5, 8, 5}}, Box{{2, -4, 0}, {9, -3, 3.5}}, kYardVan})
    add_box(yard.scene, thing);
  const Localization found = yard.localize(step(1), step(1 + slip_m));
  INFO(found.fit.conflict);
  CHECK((found.status == FrameStatus::ok) == (slip_m == 0));
}

TEST_CASE("The localizer finds a drive in another frame only if it may search the whole map") {
  const Pose given = Pose::from_yaw(2, {500, -300, 0}) * kInYard;
  YardLocalizer trusting(SearchScope::never), searching(SearchScope::anywhere);
  Localization found;
  // A search is spread over a few scans.
  for (int i = 0; i < 5 && found.status != FrameStatus::ok; ++i) {
    CHECK(trusting.localize(kInYard, given).status == FrameStatus::unmapped);
    found = searching.localize(kInYard, given);
  }
  check_placed_at(found, kInYard);
}

TEST_CASE("A search after a failed one does not read the map's top views again") {
  struct CountingMap : MemoryMap {
    explicit CountingMap(const MemoryMap& map) : MemoryMap(map) {}
    UprightMask upright_mask(const TileKey& key) const override {
      ++reads;
      return MemoryMap::upright_mask(key);
    }
    mutable int reads = 0;
  } map(yard_map());
  sim::Scene elsewhere;
  for (const double y : {-3.0, 2.0}) add_box(elsewhere, {{-15, y, 0}, {15, y + 1, 4}});
  const FilteredScan scan = filtered(sim::cast(elsewhere, wide_lidar(), kInYard, 1));
  DriveSearch search;
  const auto reads_of_search = [&] {
    search.add(scan, kInYard, map);
    std::unique_ptr<PlaceSearch> done;
    while (!done) done = search.advance(scan, kInYard, map, {});
    CHECK_FALSE(done->map_from_drive());
    return std::exchange(map.reads, 0);
  };
  CHECK(reads_of_search() > 0);
  CHECK(reads_of_search() == 0);
}

TEST_CASE("The localizer refuses a scan of another place, and one without points") {
  YardLocalizer yard(SearchScope::anywhere);
  yard.scene = sim::Scene();
  for (const double y : {-2.5, 2.0}) add_box(yard.scene, {{-30, y, 0}, {30, y + 0.3, 4}});
  const Localization in_alley = yard.localize(kInYard, kInYard);
  CHECK(in_alley.status == FrameStatus::lost);
  CHECK(in_alley.refusal == Refusal::misfit);
  const Localization blind = yard.localizer.localize(filtered({}), kInYard, yard.map);
  CHECK(blind.status == FrameStatus::lost);
  CHECK(blind.refusal == Refusal::few_points);
  CHECK_FALSE(yard.localizer.map_from_drive());
}
