// Accepting, ignoring, undoing, extending and merging, as a detector then sees them.
#include <algorithm>

#include "support/catch.hpp"
#include "support/failure.hpp"
#include "support/patrol.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

using Sweeps = std::vector<sim::Sweep>;

Map map_of(const Sweeps& sweeps, const std::filesystem::path& path,
           WriteMode mode = WriteMode::create, const Options& options = {}) {
  Mapper mapper(path, options, mode);
  for (const auto& sweep : sweeps) mapper.add(sweep.scan());
  return mapper.finish();
}

Detector after_drive(Detector detector, const Sweeps& sweeps = patrol().after) {
  for (const auto& sweep : sweeps) detector.detect(sweep.scan());
  return detector;
}

/// The changes by name, in alphabetical order.
std::string names_of(const Detector& detector) {
  std::vector<std::string> names;
  for (const Change& change : detector.changes()) {
    const auto is = [&](const Box& box) { return box.overlaps(change.box); };
    const Patrol& truth = patrol();
    names.emplace_back(is(truth.car)      ? "car"
                       : is(truth.crate)  ? "crate"
                       : is(truth.person) ? "person"
                                          : "other");
  }
  std::sort(names.begin(), names.end());
  std::string all;
  for (const auto& name : names) all += (all.empty() ? "" : " ") + name;
  return all;
}

std::string reported_on(const Map& map) { return names_of(after_drive(Detector(map))); }

Patch patch_at(const Detector& detector, const Box& box) {
  for (const Change& change : detector.changes()) {
    if (change.box.overlaps(box)) return detector.patch(change.id);
  }
  return {};
}

Sweeps moved(Sweeps sweeps, const Vec3d& offset) {
  for (auto& sweep : sweeps) sweep.world_from_sensor.translation += offset;
  return sweeps;
}

}  // namespace

TEST_CASE("Accepted changes are no longer reported, the others are, and undoing is exact") {
  const TempDir dir;
  Map map = map_of(patrol().before, dir / "map");
  const Detector first = after_drive(Detector(map));
  REQUIRE(names_of(first) == "car crate person");
  CHECK(map.info().accepted.empty());
  const Patch crate = patch_at(first, patrol().crate), car = patch_at(first, patrol().car);
  const auto surface = map.points(patrol().crate.grown(20));

  Detector running(map);
  const auto edits = Map::open(dir / "map").accept({crate, car, crate});
  CHECK(edits == std::vector<std::int64_t>{1, 2, 1});
  const Detector unaware = after_drive(std::move(running));
  CHECK(names_of(unaware) == "car crate person");
  CHECK(reported_on(map) == "person");
  CHECK(map.accept({car}) == std::vector<std::int64_t>{2});

  const auto accepted = map.info().accepted;
  REQUIRE(accepted.size() == 2);
  CHECK(accepted[1].change.kind == ChangeKind::disappeared);
  CHECK_THAT(accepted[1].time, Catch::Matchers::Matches(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)"));

  map.undo(2);
  CHECK(reported_on(map) == "car person");
  CHECK(failure_of([&] { map.undo(2); }).says("no edit 2"));
  map.undo(1);
  CHECK(map.points(patrol().crate.grown(20)) == surface);
  CHECK(map.accept({car}) == std::vector<std::int64_t>{3});
}

TEST_CASE("A patch from another map is refused, and with it the whole call") {
  const TempDir dir;
  Map map = map_of(patrol().before, dir / "map");
  std::filesystem::copy(dir / "map", dir / "copy");
  const Patch own = patch_at(after_drive(Detector(map)), patrol().crate);
  const Map diverged = map_of(patrol().before, dir / "copy", WriteMode::extend);
  const Patch foreign = patch_at(after_drive(Detector(diverged)), patrol().crate);
  CHECK(failure_of([&] { map.accept({own, foreign}); }).code == ErrorCode::mismatch);
  CHECK(failure_of([&] { map.accept({own, Patch{}}); }).code == ErrorCode::bad_input);
  CHECK(map.info().accepted.empty());
  CHECK(Map(diverged).accept({own}).size() == 1);  // It descends from the map that `own` is for.
}

TEST_CASE("A map says which of a running detector's changes it has accepted") {
  const TempDir dir;
  Map map = map_of(patrol().before, dir / "map");
  const Detector running = after_drive(Detector(map));
  const Patch crate = patch_at(running, patrol().crate);
  CHECK_FALSE(map.covers(crate));
  map.accept({crate});
  CHECK((map.covers(crate) && !map.covers(patch_at(running, patrol().car))));
}

TEST_CASE("Nothing is reported in an ignored region") {
  const TempDir dir;
  Map map = map_of(patrol().before, dir / "map");
  const auto edit = map.ignore(patrol().car.grown(1), "car park'); --");
  CHECK(reported_on(map) == "crate person");
  CHECK(map.info().ignored.at(0).name == "car park'); --");
  CHECK(failure_of([&] { map.ignore(Box{}); }).code == ErrorCode::invalid_argument);
  map.undo(edit);
  CHECK(reported_on(map) == "car crate person");
}

TEST_CASE("A further drive extends a map and keeps its edits, unseen by a running detector") {
  const TempDir dir;
  const Sweeps far_before = moved(patrol().before, {512, 0, 0});
  Map map = map_of(patrol().before, dir / "map");
  map.ignore(patrol().car.grown(1));
  Options as_posed;  // Or the search would find the far site's twin.
  as_posed.set("poses_in_map_frame", "true");
  Detector running(map, as_posed);
  map_of(far_before, dir / "map", WriteMode::extend);

  CHECK(running.detect(far_before[0].scan()).status == FrameStatus::unmapped);
  CHECK(Detector(map).detect(far_before[0].scan()).status == FrameStatus::ok);
  CHECK(reported_on(map) == "crate person");
}

TEST_CASE("Merging joins maps with their edits, and refuses those that do not fit") {
  const TempDir dir;
  const Sweeps far_before = moved(patrol().before, {512, 0, 0});
  Map near = map_of(patrol().before, dir / "near");
  near.accept({patch_at(after_drive(Detector(near)), patrol().crate)});
  Map far = map_of(far_before, dir / "far");
  CHECK(failure_of([&] { far.ignore(patrol().car); }).says("nowhere near the map"));
  // A strip that runs from the far site over the car.
  Box strip = patrol().car.grown(1);
  strip.max.x += 512;
  far.ignore(strip);

  const Map both = Map::merge({dir / "far", dir / "near", dir / "near"}, dir / "both");
  CHECK(reported_on(both) == "person");
  CHECK(Detector(both).detect(far_before[0].scan()).status == FrameStatus::ok);
  REQUIRE(both.info().accepted.size() == 1);
  CHECK(both.info().accepted[0].time == near.info().accepted[0].time);

  Options coarse;
  coarse.lidar.voxel_size_m = 0.4;
  map_of(far_before, dir / "coarse", WriteMode::create, coarse);
  map_of(moved(patrol().before, {0.9, 0.9, 0}), dir / "shifted");
  const auto merging = [&](const char* other, const char* output) {
    return failure_of([&] { Map::merge({dir / "near", dir / other}, dir / output); });
  };
  CHECK(merging("coarse", "new").says("coarse: cannot merge: the maps have different voxel sizes"));
  // A map in another frame is moved on request, unless that would leave its edits behind.
  CHECK(merging("shifted", "new").says("--move"));
  const auto moving = [&](const char* output) {
    return Map::merge({dir / "near", dir / "shifted"}, dir / output, WriteMode::create,
                      Placement::search);
  };
  CHECK(reported_on(moving("moved")) == "car person");
  Map::open(dir / "shifted").ignore(patrol().car);
  CHECK(failure_of([&] { moving("new"); }).says("world frame"));
  CHECK(merging("far", "both").code == ErrorCode::already_exists);
  CHECK_FALSE(std::filesystem::exists(dir / "new"));
}

#if CHANGEDET_WITH_OPENCV
TEST_CASE("One map holds both sensors, and a camera's accepted change outlives a merge") {
  sim::ScenarioOptions site;
  site.length_m = 6;
  site.spacing_m = 3;
  site.appeared = site.disappeared = site.replaced = site.stayed = 0;
  site.lane_shift_m = 0;
  sim::Scenario street = sim::make_scenario(site);
  street.after.scene.add(sim::make_prop(sim::Prop::car), 9, 1, 1);
  const sim::Picture then = street.before.picture(0), now = street.after.picture(0);
  const auto changes_in = [&](const Map& map) {
    return Detector(map).detect(now.photo()).changes.size();
  };

  const TempDir dir;
  Mapper mapper(dir / "map");
  mapper.add(then.photo());
  for (const auto& sweep : patrol().before) mapper.add(sweep.scan());
  Map map = mapper.finish();
  Detector detector = after_drive(Detector(map));
  std::vector<Patch> patches;
  for (const Change& change : detector.detect(now.photo()).changes) {
    patches.push_back(detector.patch(change.id));
  }
  REQUIRE_FALSE(patches.empty());
  CHECK(detector.changes().size() == 3 + patches.size());
  map.accept(patches);
  CHECK(changes_in(map) == 0);
  CHECK(reported_on(map) == "car crate person");

  Mapper other(dir / "other");
  other.add(street.before.picture(street.before.size() - 1).photo());
  other.finish();
  Map both = Map::merge({dir / "other", dir / "map"}, dir / "both");
  CHECK(both.info().camera.places == 2);
  CHECK(changes_in(both) == 0);
  for (const auto& edit : both.info().accepted) both.undo(edit.edit_id);
  CHECK(changes_in(both) == patches.size());

  both.forget_visit(0, 0);
  CHECK(both.info().camera.visits == 1);
}
#endif
