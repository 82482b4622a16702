// Whole drives through the compiled library: kinds of site, of world and of sensor.
#include "lidar/patrols.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// Each change shrinks to its centre, in the frame of the truth.
std::vector<Change> centres_in_truth(std::vector<Change> changes, const Pose& truth_from_map) {
  for (Change& change : changes) {
    const Vec3d centre = truth_from_map * change.box.centre();
    change.box = {centre, centre};
  }
  return changes;
}

Recording scaled(Recording sweeps, double scale) {
  for (sim::Sweep& sweep : sweeps) {
    sweep.world_from_sensor.translation = sweep.world_from_sensor.translation * scale;
    for (sim::Return& point : sweep.points)
      point.position = point.position * static_cast<float>(scale);
  }
  return sweeps;
}

std::vector<Vec3f> merged(const Recording& sweeps) {
  std::vector<Vec3f> cloud;
  for (const sim::Sweep& sweep : sweeps) {
    const Posef pose = sweep.world_from_sensor.cast<float>();
    for (const sim::Return& point : sweep.points) cloud.push_back(pose * point.position);
  }
  return cloud;
}

void check_alike(const std::vector<Change>& changes, const std::vector<Change>& expected,
                 double within_m) {
  INFO(listed(changes) << "against\n" << listed(expected));
  CHECK(changes.size() == expected.size());
  for (const Change& wanted : expected) {
    CHECK(std::any_of(changes.begin(), changes.end(), [&](const Change& change) {
      return change.kind == wanted.kind && norm(change.box.min - wanted.box.min) <= within_m &&
             norm(change.box.max - wanted.box.max) <= within_m;
    }));
  }
}

/// The hall of tests/facade/fixtures/format1.cdmap, with the box that was accepted in it.
sim::Drive fixture_hall() {
  sim::Drive drive;
  add_walls(drive.scene, {{-7.05, -5.05, 0.05}, {8.05, 6.05, 4.05}});
  for (const double z : {-0.25, 4.05})
    drive.scene.add_at(sim::make_block({16, 12, 0.3F}), {0.5, 0.5, z});
  drive.scene.add(sim::make_block({1, 1, 1.2F}), 2.5, 2.5);
  drive.lidar.columns = 360;
  drive.lidar.highest_deg = 16;
  drive.route = sim::straight_route(drive.scene, -2, 6, 1);
  return drive;
}

}  // namespace

TEST_CASE("Changes are found indoors", "[.long]") {
  check_scenario(sim::make_scenario(sim::small_site(sim::SiteKind::indoor)));
}

TEST_CASE("Changes are found on both of two storeys", "[.long]") {
  check_scenario(sim::make_scenario(sim::small_site(sim::SiteKind::two_storey)));
}

TEST_CASE("Changes are found among swaying leaves", "[.long]") {
  check_scenario(sim::make_scenario(sim::small_site(sim::SiteKind::forest)));
}

TEST_CASE("Five hundred thinned scans with an operator behind are as clean as a few", "[.long]") {
  sim::ScenarioOptions options = sim::long_drive(sim::SiteKind::indoor);
  options.before.operator_gap_m = options.after.operator_gap_m = 2;
  check_scenario(sim::make_scenario(options));
}

TEST_CASE("A drive against its own map reports nothing", "[.long]") {
  const auto kind = GENERATE(sim::SiteKind::street, sim::SiteKind::indoor, sim::SiteKind::forest);
  CAPTURE(static_cast<int>(kind));
  const Recording sweeps = record(sim::make_scenario(sim::small_site(kind, 1)).before);
  const Outcome outcome = patrol(RecordedMap(sweeps).map, sweeps);
  CHECK(ok_share(outcome) == 1);
  INFO(listed(outcome.changes));
  CHECK(outcome.changes.empty());
}

TEST_CASE("After all of a result is accepted, the same drive reports nothing", "[.long]") {
  const sim::Scenario scenario = sim::make_scenario(sim::small_site(sim::SiteKind::street, 2));
  RecordedMap site(record(scenario.before));
  const Recording sweeps = record(scenario.after);
  const Outcome first = patrol(site.map, sweeps);
  REQUIRE(first.changes.size() >= 2);
  site.map.accept(first.patches);
  const Outcome second = patrol(site.map, sweeps);
  CHECK(ok_share(second) == 1);
  INFO(listed(first.changes) << "and then\n" << listed(second.changes));
  CHECK(second.changes.empty());
}

TEST_CASE("An accepted change hides only itself") {
  sim::Scenario scenario = light_yard();
  RecordedMap site(record(scenario.before));
  const Outcome first = patrol(site.map, record(scenario.after));
  check_changes(first.changes, scenario);
  site.map.accept(first.patches, GENERATE(Accept::new_state, Accept::either));

  // One stands a hand's width from the block that came, and a taller one beside where one left.
  scenario.changes.clear();
  add_new_block(scenario, {0.8F, 0.8F, 1.7F}, 3.8, 3.6);
  add_new_block(scenario, {0.8F, 0.8F, 1.7F}, 3.3, -3.2);
  const Outcome second = patrol(site.map, record(scenario.after));
  check_changes(second.changes, scenario);
}

TEST_CASE("It does not matter which way is up") {
  // Half a turn about x, as in a north-east-down world; and 35 degrees about a slanted axis.
  const Pose map_from_truth = GENERATE(Pose::from_quaternion(1, 0, 0, 0, {3, 1, -20}),
                                       Pose::from_quaternion(0.25, 0.17, 0, 0.95));
  sim::Scenario scenario = light_yard();
  scenario.before.reported_from_world = scenario.after.reported_from_world = map_from_truth;
  const Outcome outcome = patrol(RecordedMap(record(scenario.before)).map, record(scenario.after));
  CHECK(ok_share(outcome) == 1);
  CHECK(worst_offset_m(outcome, scenario) < 0.1);
  check_changes(centres_in_truth(outcome.changes, map_from_truth.inverse()), scenario);
}

TEST_CASE("A 2D scanner finds what came and what left") {
  sim::Drive drive;
  add_walls(drive.scene, {{-3, -6, 0}, {10, 7, 2.5}});
  drive.lidar = {sim::ScanPattern::spinning, 1, 1080, 0, 0, 0.5};
  drive.route = sim::straight_route(drive.scene, 0, 6, 0.25);
  sim::Scenario scenario = with_two_blocks(drive);
  scenario.after.route = sim::straight_route(drive.scene, 0.1, 6.1, 0.25, 0.3);
  check_scenario(scenario);
}

TEST_CASE("A scene, its voxel and its ranges scaled by a tenth give the same changes") {
  const sim::Scenario scenario = light_yard();
  const Recording before = record(scenario.before), after = record(scenario.after);
  const Outcome full_size = patrol(RecordedMap(before).map, after);
  check_changes(full_size.changes, scenario);

  Options options;
  LidarOptions& lidar = options.lidar;
  for (double* length_m :
       {&lidar.voxel_size_m, &lidar.min_range_m, &lidar.max_range_m, &lidar.pose_error_m})
    *length_m /= 10;
  Outcome small =
      patrol(RecordedMap(scaled(before, 0.1), options).map, scaled(after, 0.1), options);
  for (Change& change : small.changes) change.box = {change.box.min * 10, change.box.max * 10};
  check_alike(small.changes, full_size.changes, 0.3);
}

TEST_CASE("A rejected scan changes nothing, then or later") {
  const sim::Scenario scenario = light_yard();
  const RecordedMap site(record(scenario.before));
  const Recording sweeps = record(scenario.after);
  const Outcome undisturbed = patrol(site.map, sweeps);
  check_changes(undisturbed.changes, scenario);

  sim::Sweep stranger = sim::make_scenario(sim::small_site(sim::SiteKind::indoor)).before.sweep(0);
  Detector detector(site.map);
  for (const sim::Sweep& sweep : sweeps) {
    REQUIRE(detector.detect(sweep.scan()).status == FrameStatus::ok);
    const std::string standing = listed(detector.changes());
    stranger.world_from_sensor = sweep.world_from_sensor;
    const ScanResult& rejected = detector.detect(stranger.scan());
    CHECK(rejected.status != FrameStatus::ok);
    CHECK(rejected.events.empty());
    CHECK(listed(detector.changes()) == standing);
  }
  check_alike(detector.changes(), undisturbed.changes, 0.3);
}

TEST_CASE("A merged cloud is compared with a map that was made from another") {
  sim::Drive drive = yard_drive();
  drive.route = sim::straight_route(drive.scene, -3, 9, 1);
  sim::Scenario scenario = with_two_blocks(drive);
  scenario.after.route = sim::straight_route(drive.scene, -2.7, 9.3, 1, 0.3);
  const std::vector<Vec3f> before = merged(record(scenario.before)),
                           after = merged(record(scenario.after));
  const TempDir folder;
  Mapper mapper(folder / "site.cdmap");
  mapper.add_cloud(PointView::of(before));
  Detector detector(mapper.finish());
  Scan cloud{PointView::of(after), Pose::from_translation({0.3, -0.2, 0})};
  cloud.merged = true;
  const ScanResult& result = detector.detect(cloud);
  CHECK(result.status == FrameStatus::ok);
  CHECK(norm(result.map_from_sensor.translation) < 0.1);
  check_changes(detector.changes(), scenario);
}

TEST_CASE("A map in format 1 can be extended, keeps its edits, and still detects") {
  const TempDir folder;
  std::filesystem::copy_file(std::filesystem::path(CHANGEDET_FIXTURES) / "format1.cdmap",
                             folder / "hall.cdmap");
  sim::Scenario scenario{fixture_hall(), fixture_hall(), {}};
  Mapper mapper(folder / "hall.cdmap", {}, WriteMode::extend);
  for (const sim::Sweep& sweep : record(scenario.before)) mapper.add(sweep.scan());
  const Map map = mapper.finish();
  CHECK(mapper.summary().scans_left_out == 0);
  CHECK(map.info().accepted.size() == 1);

  scenario.after.seed = 7;
  scenario.after.scene.add(sim::make_block({1, 1, 1.2F}), -3.5, 2.5);  // In the ignored region.
  add_new_block(scenario, {1, 1, 1.2F}, 2.5, -2.5);
  const Outcome outcome = patrol(map, record(scenario.after));
  CHECK(ok_share(outcome) == 1);
  check_changes(outcome.changes, scenario);
  INFO(listed(outcome.changes));
  CHECK(outcome.kinds_in({{-4, 2, 0}, {3, 3, 1.2}}).empty());
}

TEST_CASE("A still lidar reports each person who walks the same line") {
  sim::Drive drive = yard_drive();
  drive.lidar.columns = 360;
  drive.route.assign(5, drive.route[0]);
  const RecordedMap site(record(drive));
  Detector detector(site.map);
  for (int walk = 0; walk < 2; ++walk) {
    CAPTURE(walk);
    int shown = 0;
    const sim::ThingId person = drive.scene.add(sim::make_prop(sim::Prop::person), 0, 3);
    for (int step = 0; step < 10; ++step, ++drive.seed) {
      drive.scene.move(person, 0.4 * step - 2, 3);
      shown += !detector.detect(drive.sweep(0).scan()).changes.empty();
    }
    CHECK(shown >= 8);
    drive.scene.remove(person);
    const sim::Sweep empty_yard = drive.sweep(0);
    for (int scan = 0; scan < 20; ++scan) detector.detect(empty_yard.scan());
  }
  CHECK(detector.passers().size() == 2);
}
