// One site from patrol to patrol: ids, marks, passers, coverage, and states that are both normal.
#include <algorithm>
#include <map>
#include <set>

#include "changedet/recorder.hpp"
#include "sim/sites/street.hpp"
#include "support/catch.hpp"
#include "support/patrol.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

constexpr double kWeekS = 7 * 86'400;

/// The mapped yard has the car, and nothing else.
struct Site {
  bool car = true, crate = false, bin = false;

  sim::Scene scene() const {
    sim::Scene scene = yard();
    if (car) scene.add(sim::make_prop(sim::Prop::car), 7, -4.5);
    if (crate) scene.add(sim::make_block({1.2F, 1.2F, 1.2F}), 3, 4);
    if (bin) scene.add(sim::make_block({0.8F, 0.8F, 1.4F}), 9, 3.5);
    return scene;
  }
};

std::string thing_at(const Box& box) {
  if (box.overlaps(patrol().car)) return "car";
  if (box.overlaps(patrol().crate)) return "crate";
  return box.overlaps(patrol().person) ? "bin" : "other";
}

Map yard_map(const TempDir& dir) {
  Mapper mapper(dir / "map");
  for (const sim::Sweep& sweep : patrol().before) mapper.add(sweep.scan());
  return mapper.finish();
}

std::vector<sim::Sweep> blind_on_the_right(std::vector<sim::Sweep> sweeps) {
  for (auto& [points, pose, point_times, time_s] : sweeps) {
    const auto on_right = [](const sim::Return& hit) { return hit.position.y < 0; };
    points.erase(std::remove_if(points.begin(), points.end(), on_right), points.end());
  }
  return sweeps;
}

/// A scan a second, from `start_s`.
Detector play(Detector detector, const std::vector<sim::Sweep>& sweeps, double start_s = 0) {
  for (const sim::Sweep& sweep : sweeps) {
    Scan scan = sweep.scan();
    scan.time_s = start_s++;
    detector.detect(scan);
  }
  return detector;
}

}  // namespace

TEST_CASE("Five patrols keep every id, and mark what came, stayed, was accepted and went") {
  const TempDir dir;
  Map map = yard_map(dir);
  History history;
  std::map<std::string, MarkedChange> found;
  int week = 0;
  using Marks = std::vector<std::string>;
  const auto marks_after = [&](const Site& site, bool blind = false) {
    auto sweeps = drive_through(site.scene(), 100 * (++week + 2));
    if (blind) sweeps = blind_on_the_right(std::move(sweeps));
    const Detector detector = play(Detector(map, {}, history), sweeps, week * kWeekS);
    Marks marks;
    for (const MarkedChange& marked : detector.marks()) {
      const std::string name = thing_at(marked.change.box) + ' ' + name_of(marked.change.kind);
      INFO(name << " in week " << week);
      if (marked.mark == Mark::is_new) {
        CHECK(marked.change.id > history.last_id);
        CHECK(std::floor(marked.since_s.value() / kWeekS) == week);
        found[name] = marked;
      }
      CHECK(marked.change.id == found[name].change.id);
      CHECK(marked.since_s == found[name].since_s);
      marks.push_back(name + ": " + name_of(marked.mark));
    }
    history = detector.history();
    if (week == 2) map.accept({detector.patch(found["crate appeared"].change.id)});
    std::sort(marks.begin(), marks.end());
    return marks;
  };

  CHECK(marks_after({false, true, false}) == Marks{"car disappeared: new", "crate appeared: new"});
  CHECK(marks_after({false, true, true}) ==
        Marks{"bin appeared: new", "car disappeared: still_there", "crate appeared: still_there"});
  CHECK(marks_after({false, true, true}, true) == Marks{"bin appeared: still_there",
                                                        "car disappeared: not_seen",
                                                        "crate appeared: resolved"});
  CHECK(marks_after({false, false, false}) ==
        Marks{"bin appeared: resolved", "car disappeared: still_there", "crate disappeared: new"});
  CHECK(marks_after({true, false, true}) ==
        Marks{"bin appeared: new", "car disappeared: resolved", "crate disappeared: still_there"});
}

TEST_CASE("A recorder lists each passer once, whether or not it was drained") {
  const TempDir dir;
  const Map map = yard_map(dir);
  const sim::Sweep with_crate = drive_through(Site{true, true}.scene(), 300)[2];
  const sim::Sweep without = drive_through(Site{}.scene(), 400)[2];
  const bool drains = GENERATE(false, true);
  Detector detector(map);
  Recorder recorder(dir / "result", map);
  std::set<std::uint64_t> ended;
  std::size_t drained = 0;
  for (int i = 0; i < 30; ++i) {
    const Scan scan = (i < 4 ? with_crate : without).scan();
    const ScanResult& result = detector.detect(scan);
    recorder.add(std::to_string(i), scan, result, 0);
    for (const Passer& passer : result.passers) {
      CHECK(passer.change.box.overlaps(patrol().crate));
      CHECK(ended.insert(passer.change.id).second);
    }
    if (drains) drained += detector.drain_passers().size();
  }
  REQUIRE_FALSE(ended.empty());
  CHECK(drained + detector.passers().size() == ended.size());
  const std::string listed = "and " + std::to_string(ended.size()) + " passer";
  CHECK(recorder.finish(detector).text.find(listed) != std::string::npos);
}

TEST_CASE("After accepting either state, only a third one is reported") {
  const TempDir dir;
  Map map = yard_map(dir);
  const auto changes_in = [&](const sim::Scene& scene) {
    return play(Detector(map), drive_through(scene, 300)).changes();
  };
  const Site swapped{false, true, false};
  map.accept(play(Detector(map), drive_through(swapped.scene(), 400)).history().open,
             Accept::either);
  REQUIRE(map.info().accepted.size() == 2);
  CHECK(map.info().accepted[0].either);
  CHECK(changes_in(swapped.scene()).empty());
  CHECK(changes_in(Site{}.scene()).empty());

  sim::Scene third = Site{}.scene();
  third.add(sim::make_block({2.4F, 0.6F, 2.4F}), 3, 4);
  const std::vector<Change> changes = changes_in(third);
  CHECK_FALSE(changes.empty());
  for (const Change& change : changes) CHECK(change.box.overlaps(patrol().crate.grown(1)));
}

TEST_CASE("A polygon hides what is inside it, and not what is only inside its bounds") {
  const TempDir dir;
  Map map = yard_map(dir);
  map.ignore_zones({{"bay", {Polygon{{Polygon::Ring{{0, 2}, {6, 2}, {12, 7}, {0, 7}}}}}}});
  std::vector<std::string> things;
  for (const Change& change : play(Detector(map), patrol().after).changes()) {
    things.push_back(thing_at(change.box));
  }
  std::sort(things.begin(), things.end());
  CHECK(things == std::vector<std::string>{"bin", "car"});
}

TEST_CASE("A lidar that is blind on one side gives no all-clear") {
  const TempDir dir;
  const Map map = yard_map(dir);
  const auto sweeps = drive_through(Site{}.scene(), 300);
  const Coverage whole = play(Detector(map), sweeps).coverage();
  const Coverage half = play(Detector(map), blind_on_the_right(sweeps)).coverage();
  CHECK((whole.compared > 0.6 && whole.blocked.empty()));
  CHECK(half.compared < 0.7 * whole.compared);
  REQUIRE(half.blocked.size() == 1);
  CHECK(half.blocked[0].from_deg == Approx(180).margin(20));
  CHECK(std::remainder(half.blocked[0].to_deg, 360) == Approx(0).margin(20));
}

TEST_CASE("A blind sector straight ahead is named") {
  const TempDir dir;
  auto sweeps = drive_through(Site{}.scene(), 300);
  for (sim::Sweep& sweep : sweeps) {
    for (sim::Return& hit : sweep.points) {
      if (std::abs(std::atan2(hit.position.y, hit.position.x)) < radians(20)) hit.position = {};
    }
  }
  const std::vector<BlockedSector> blocked =
      play(Detector(yard_map(dir)), sweeps).coverage().blocked;
  REQUIRE(blocked.size() == 2);
  CHECK((blocked[0].from_deg == 0 && blocked[0].to_deg == Approx(20).margin(6)));
  CHECK((blocked[1].from_deg == Approx(340).margin(6) && blocked[1].to_deg == 360));
}

TEST_CASE("What a dead lidar passed, and what is ignored, was in reach and not compared") {
  const TempDir dir;
  const sim::Scene street = sim::make_street(1, 120);
  Options options;
  options.lidar.max_range_m = 15;
  sim::Lidar lidar;
  lidar.columns = 360;
  std::vector<sim::Sweep> sweeps;
  Mapper mapper(dir / "map", options);
  for (const Pose& vehicle : sim::straight_route(street, 0, 117, 3)) {
    sweeps.push_back(cast(street, lidar, vehicle * lidar.vehicle_from_sensor(), sweeps.size()));
    mapper.add(sweeps.back().scan());
  }
  Map map = mapper.finish();
  const auto compared = [&](std::size_t dead_from, std::size_t dead_to) {
    std::vector<sim::Sweep> drive = sweeps;
    for (std::size_t i = dead_from; i < dead_to; ++i) drive[i].points.resize(5);
    return play(Detector(map, options), drive).coverage().compared;
  };
  // It lives for a quarter of the route, and sees a little beyond that stretch.
  const double sound = compared(0, 0);
  CHECK(compared(10, 40) / sound == Approx(0.35).margin(0.1));
  CHECK(compared(0, 30) / sound == Approx(0.35).margin(0.1));
  map.ignore({{-50, 0, -50}, {200, 50, 50}});
  CHECK(compared(0, 0) / sound == Approx(0.5).margin(0.12));
}
