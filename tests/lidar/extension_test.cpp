// Maps that more than one drive or lidar has added to.
#include "lidar/yard.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"

using namespace changedet;
using namespace changedet::test;
using sim::Prop;

namespace {

void extend_with(const MappedSite& site, const std::vector<sim::Drive>& drives) {
  Mapper mapper(site.map().path(), {}, WriteMode::extend);
  for (const sim::Drive& drive : drives) {
    for (std::size_t i = 0; i < drive.size(); ++i) mapper.add(drive.sweep(i).scan());
  }
  mapper.finish();
}

}  // namespace

TEST_CASE("Extending a map folds in none of the drive's changes") {
  sim::Drive before = yard_drive();
  const sim::ThingId crate = before.scene.add(sim::make_prop(Prop::crate), 4, -5);
  sim::Drive after = later(before);
  after.scene.remove(crate);
  const sim::ThingId come =
      after.scene.add(sim::make_prop(GENERATE(Prop::person, Prop::cone, Prop::car)), 6, 5);
  if (GENERATE(false, true)) after.route = sim::straight_route(after.scene, 9, -3, 1, 1.5);

  const MappedSite site(before);
  extend_with(site, {after});
  const Outcome outcome = site.detect(after);
  INFO(listed(outcome.changes));
  CHECK(outcome.changes.size() == 2);
  CHECK(outcome.kinds_in(before.scene.bounds(crate)) == just(ChangeKind::disappeared));
  CHECK(outcome.kinds_in(after.scene.bounds(come)) == just(ChangeKind::appeared));
  CHECK_THAT(listed(site.detect(later(before)).changes), Catch::Matchers::Equals(""));
}

TEST_CASE("Scans of another place are left out of an extension, which fails if they are most") {
  const MappedSite site(yard_drive());
  sim::Drive elsewhere = sim::make_scenario().after, here = later(yard_drive());
  elsewhere.route.resize(3);
  extend_with(site, {here, elsewhere});
  CHECK_THAT(listed(site.detect(here).changes), Catch::Matchers::Equals(""));
  here.route.resize(2);
  CHECK(failure_of([&] { extend_with(site, {here, elsewhere}); }).says("3 of the 5 scans"));
}

TEST_CASE("A left and a right lidar each keep their views, and merging keeps none twice") {
  const sim::Drive drive = yard_drive();
  const TempDir folder;
  Mapper mapper(folder / "two.cdmap");
  for (std::size_t i = 0; i < drive.size(); ++i) {
    for (const std::uint32_t lidar : {0, 1}) {
      sim::Sweep half = drive.sweep(i);
      for (sim::Return& point : half.points) {
        if ((point.position.y > 0) != (lidar == 0)) point.position = {};
        point.position.x += lidar == 1 && point.position.y != 0 ? 1.5F : 0;
      }
      half.world_from_sensor =
          half.world_from_sensor * Pose::from_translation({-1.5 * lidar, 0, 0});
      Scan scan = half.scan();
      scan.lidar = lidar;
      mapper.add(scan);
    }
  }
  const Map map = mapper.finish();
  CHECK(map.info().lidar.views > drive.size());  // More than one lidar has scans.
  CHECK(Map::merge({map.path(), map.path()}, folder / "twice.cdmap").info().lidar.views ==
        map.info().lidar.views);
}
