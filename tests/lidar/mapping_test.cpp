#include "lidar/yard.hpp"
#include "support/catch.hpp"

using namespace changedet;
using namespace changedet::test;
using sim::Prop;

TEST_CASE("What passed during mapping is not in the map, and a thin gate is") {
  sim::Drive drive = yard_drive();
  const sim::ThingId gate = drive.scene.add(sim::make_gate(3, 1), 4, -5);
  drive.movers.push_back({sim::make_prop(Prop::person), {8, 3, 0}, {-1, 0, 0}});
  drive.movers.push_back({sim::make_prop(Prop::car), {-10, 6.5, 0}, {5, 0, 0}});
  const MappedSite site(drive);
  CHECK(site.map().points({{-13, 2, 0.5}, {13, 8, 2}}).size() < 25);
  CHECK(site.map().points(drive.scene.bounds(gate).grown(0.05)).size() > 60);
  CHECK_THAT(listed(site.detect(later(drive)).changes), Catch::Matchers::Equals(""));
}

TEST_CASE("The robot's own body is no change, whether or not the mapping robot had one") {
  sim::Drive before = yard_drive();
  before.lidar.sees_body = GENERATE(true, false);
  sim::Drive after = later(before);
  after.lidar.sees_body = true;
  after.route = sim::straight_route(after.scene, -2, 9, 0.8, 0.3);
  const Outcome outcome = MappedSite(before).detect(after);
  INFO(listed(outcome.changes));
  const Box open_ground{{-10, -9, -1}, {20, 9, 5}};
  for (const Change& change : outcome.changes) CHECK_FALSE(change.box.overlaps(open_ground));
  if (before.lidar.sees_body)
    CHECK_THAT(listed(outcome.frames[0].changes), Catch::Matchers::Equals(""));
}

TEST_CASE("A robot that stands still keeps a few views, and forgets who walked by") {
  sim::Drive drive = yard_drive();
  drive.route.assign(14, drive.route[2]);
  drive.movers.push_back({sim::make_prop(Prop::person), {0, 4, 0}, {0.8, 0, 0}});
  const MappedSite site(drive);
  const Map map = site.map();
  CHECK(map.info().lidar.views <= 10);
  CHECK(map.points({{-1, 3, 0.5}, {7, 5, 2}}).size() < 5);  // Of about 200.
}

TEST_CASE("A merged cloud serves as a map") {
  sim::Drive before = yard_drive();
  const sim::ThingId crate = before.scene.add(sim::make_prop(Prop::crate), 4, -5);
  sim::Drive after = later(before);
  after.scene.remove(crate);
  const sim::ThingId person = after.scene.add(sim::make_prop(Prop::person), 6, 5);

  const TempDir folder;
  Mapper mapper(folder / "cloud.cdmap");
  for (std::size_t i = 0; i < before.size(); ++i) {
    const sim::Sweep sweep = before.sweep(i);
    mapper.add_cloud(sweep.scan().points, sweep.world_from_sensor);
  }
  Detector detector(mapper.finish());
  for (std::size_t i = 0; i < after.size(); ++i) detector.detect(after.sweep(i).scan());
  const Outcome outcome{{}, detector.changes(), {}};
  CHECK(outcome.changes.size() == 2);
  CHECK(outcome.kinds_in(before.scene.bounds(crate)) == just(ChangeKind::disappeared));
  CHECK(outcome.kinds_in(after.scene.bounds(person)) == just(ChangeKind::appeared));
}

TEST_CASE("Where a car was accepted as gone a person is found, and is missed once accepted") {
  sim::Drive drive = yard_drive();
  const sim::ThingId car = drive.scene.add(sim::make_prop(Prop::car), 3, 5);
  const MappedSite site(drive);
  drive = later(drive);
  drive.scene.remove(car);
  site.map().accept(site.detect(drive).patches);
  REQUIRE(site.detect(later(drive)).changes.empty());

  sim::Drive visited = drive;
  const sim::ThingId person = visited.scene.add(sim::make_prop(Prop::person), 3, 5);
  const Box place = visited.scene.bounds(person);
  const Outcome arrival = site.detect(visited);
  CHECK(arrival.kinds_in(place) == just(ChangeKind::appeared));
  site.map().accept(arrival.patches);
  CHECK_THAT(listed(site.detect(later(visited)).changes), Catch::Matchers::Equals(""));
  CHECK(site.detect(drive).kinds_in(place) == just(ChangeKind::disappeared));
}
