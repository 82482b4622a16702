// Poses as robots have them: raw sweeps, jitter, drift, and odometry in a frame of its own.
#include "lidar/patrols.hpp"
#include "sim/sites/street.hpp"
#include "support/failure.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

sim::ScenarioOptions short_street(std::uint64_t seed = 0) {
  sim::ScenarioOptions options = sim::small_site(sim::SiteKind::street, seed);
  options.length_m = 20;
  options.spacing_m = 1;
  options.farthest_m = 5;
  options.appeared = 4;
  return options;
}

/// The place is found soon, and once it is found it is right.
void check_found(const Outcome& outcome, const sim::Scenario& scenario) {
  CHECK(ok_share(outcome) >= 0.6);
  CHECK(outcome.frames.back().status == FrameStatus::ok);
  CHECK(worst_offset_m(outcome, scenario) < 0.3);
  check_changes(outcome.changes, scenario);
}

const Map& street_map() {
  static const RecordedMap site(record(sim::make_scenario(short_street()).before));
  return site.map;
}

}  // namespace

TEST_CASE("Raw sweeps from a fast robot are deskewed, with their times or without") {
  sim::ScenarioOptions options = short_street();
  options.speed_mps = 8;
  options.after.lidar.timing = {0.1, GENERATE(true, false), 0.5};
  CAPTURE(options.after.lidar.timing.point_times);
  const sim::Scenario scenario = sim::make_scenario(options);
  const Outcome outcome = patrol(street_map(), record(scenario.after));
  CHECK(ok_share(outcome) >= 0.9);
  CHECK(worst_offset_m(outcome, scenario) < 0.1);  // The sweep is 0.8 m long.
  check_changes(outcome.changes, scenario);
}

TEST_CASE("Raw sweeps with their times make a map for a drive in the other direction", "[.long]") {
  sim::ScenarioOptions options = short_street();
  options.speed_mps = 4;
  options.opposite = true;
  options.before.lidar.timing = options.after.lidar.timing = {0.1, true, 0.5};
  check_scenario(sim::make_scenario(options));
}

TEST_CASE("Jitter in the mapping drive leaves a sharp map, in the frame that it was given",
          "[.long]") {
  sim::ScenarioOptions options = short_street();
  options.before.pose_errors = {0.08, 0.4};
  const sim::Scenario scenario = sim::make_scenario(options);
  const RecordedMap site(record(scenario.before));
  CHECK(site.summary.scans_left_out == 0);
  CHECK(site.summary.sharpness_m < 0.05);
  const Outcome outcome = patrol(site.map, record(scenario.after));
  CHECK(ok_share(outcome) == 1);
  CHECK(worst_offset_m(outcome, scenario) < 0.15);
  check_changes(outcome.changes, scenario);
}

TEST_CASE("A loop that misses by decimetres leaves no doubled walls", "[.long]") {
  sim::ScenarioOptions options = sim::small_site(sim::SiteKind::indoor);
  options.scans = 45;  // A lap and a half.
  options.before.pose_errors.drift_m = 0.4;
  const sim::Scenario scenario = sim::make_scenario(options);
  const RecordedMap site(record(scenario.before));
  const Outcome outcome = patrol(site.map, record(scenario.after));
  CHECK(ok_share(outcome) >= 0.9);
  CHECK(worst_offset_m(outcome, scenario) < 0.4);
  check_changes(outcome.changes, scenario);
}

TEST_CASE("A drive that cannot be made consistent is refused, and leaves no file", "[.long]") {
  sim::ScenarioOptions options = sim::small_site(sim::SiteKind::indoor);
  options.scans = 12;
  options.before.pose_errors = {2, 30};
  const TempDir folder;
  const Failure failure = failure_of([&] {
    Mapper mapper(folder / "site.cdmap");
    for (const sim::Sweep& sweep : record(sim::make_scenario(options).before))
      mapper.add(sweep.scan());
    mapper.finish();
  });
  CHECK(failure.code == ErrorCode::bad_input);
  CHECK(failure.says("poses"));
  CHECK_FALSE(std::filesystem::exists(folder / "site.cdmap"));
}

TEST_CASE("Odometry from zero is found on the map, in either direction") {
  sim::ScenarioOptions options = short_street();
  options.odometry_from_zero = true;
  options.opposite = GENERATE(false, true);
  CAPTURE(options.opposite);
  const sim::Scenario scenario = sim::make_scenario(options);
  check_found(patrol(street_map(), record(scenario.after)), scenario);
}

TEST_CASE("A kidnapped robot is found again, and the result gives its new frame", "[.long]") {
  const sim::Scenario scenario = sim::make_scenario(short_street());
  const Pose drive_from_map = Pose::from_yaw(2, {GENERATE(15.0, 400.0), -6, 1});
  CAPTURE(drive_from_map.translation.x);
  Detector detector(street_map());
  Outcome outcome;
  for (sim::Sweep& sweep : record(scenario.after)) {
    if (outcome.frames.size() >= 6)
      sweep.world_from_sensor = drive_from_map * sweep.world_from_sensor;
    outcome.frames.push_back(detector.detect(sweep.scan()));
  }
  outcome.changes = detector.changes();
  check_found(outcome, scenario);
  const Pose round_trip = detector.map_from_drive().value_or(Pose{}) * drive_from_map;
  CHECK(norm(round_trip.translation) < 0.2);
  CHECK(round_trip.angle_rad() < radians(0.5));
}

TEST_CASE("Another site has no ok frame and no change", "[.long]") {
  sim::ScenarioOptions options =
      GENERATE(short_street(1), short_street(2), sim::small_site(sim::SiteKind::indoor));
  options.scans = 10;
  CAPTURE(options.seed);
  const Outcome outcome = patrol(street_map(), record(sim::make_scenario(options).after));
  CHECK(outcome.frames_with(FrameStatus::ok) == 0);
  INFO(listed(outcome.changes));
  CHECK(outcome.changes.empty());
}

TEST_CASE("A lone container that has moved does not move the robot instead") {
  sim::Drive before;
  before.lidar.columns = 360;
  before.route = sim::straight_route(before.scene, 0, 6, 1.5);
  const sim::ThingId container = before.scene.add(sim::make_block({6, 2.4F, 2.6F}), 3, 6);
  sim::Scenario scenario{before, later(before), {}};
  const Vec3d shift = GENERATE(Vec3d{2, 0, 0}, Vec3d{0, 2, 0}, Vec3d{0, -1, 0});
  CAPTURE(shift.x, shift.y);
  scenario.after.scene.move(container, 3 + shift.x, 6 + shift.y);
  const Outcome outcome = patrol(RecordedMap(record(before)).map, record(scenario.after));
  CHECK(worst_offset_m(outcome, scenario) < 0.2);
  // It may say that it cannot tell, but never that all is as it was.
  CHECK((outcome.frames_with(FrameStatus::ok) == 0 || !outcome.changes.empty()));
}

TEST_CASE("A lone container does not tell where a robot is") {
  sim::Drive before;
  before.lidar.columns = 360;
  before.route = sim::straight_route(before.scene, 0, 5, 0.5);
  before.scene.add(sim::make_block({6, 2.4F, 2.6F}), 8, 6);
  sim::Drive after = later(before);
  after.reported_from_world = Pose::from_yaw(2, {300, -150, 7});
  CHECK(patrol(RecordedMap(record(before)).map, record(after)).frames_with(FrameStatus::ok) == 0);
}

TEST_CASE("The walls of a bay, seen from its mouth, are not taken for one object") {
  sim::Drive before;
  before.lidar.columns = 360;
  before.route = sim::straight_route(before.scene, 0, 2.5, 0.25);
  before.scene.add(sim::make_block({0.3F, 9, 3}), 10, 0.5);
  before.scene.add(sim::make_block({7, 0.3F, 3}), 6.5, -4);
  before.scene.add(sim::make_block({4, 0.3F, 3}), 8, 5);
  sim::Scenario scenario{before, later(before), {}};
  add_new_block(scenario, {1, 1, 1.4F}, 6, 1);
  scenario.after.reported_from_world =
      GENERATE(Pose::from_translation({0.8, 0.8, 0}), Pose::from_yaw(2, {300, -150, 7}));
  CAPTURE(scenario.after.reported_from_world.translation.x);
  check_found(patrol(RecordedMap(record(before)).map, record(scenario.after)), scenario);
}

TEST_CASE("An extension that starts outside the map, 1.5 m off, is put in its frame", "[.long]") {
  Options options;
  options.lidar.max_range_m = 20;
  sim::Drive drive;
  drive.scene = sim::make_street(3, 64);
  drive.lidar.columns = 360;
  drive.route = sim::straight_route(drive.scene, 0, 12, 1.5);
  RecordedMap site(record(drive), options);

  sim::Drive extension = drive;
  extension.seed = 1;
  extension.route = sim::straight_route(drive.scene, 60, 6, 1.5);
  extension.reported_from_world = Pose::from_translation({0.9, 1.2, 0});
  site.extend(record(extension), options);

  sim::Scenario scenario{drive, drive, {}};
  scenario.after.seed = 2;
  scenario.after.route = sim::straight_route(drive.scene, 0.5, 60, 2, -0.3);
  add_new_block(scenario, {1.2F, 1, 1.4F}, 50, 2);
  const Outcome outcome = patrol(site.map, record(scenario.after), options);
  CHECK(ok_share(outcome) == 1);
  CHECK(worst_offset_m(outcome, scenario) < 0.3);
  check_changes(outcome.changes, scenario);
}

TEST_CASE("A map in an unrelated frame is merged where it overlaps", "[.long]") {
  Options options;
  options.lidar.max_range_m = 20;
  sim::Drive drive;
  drive.scene = sim::make_street(3, 64);
  drive.lidar.columns = 360;
  drive.route = sim::straight_route(drive.scene, 0, 24, 1.5);
  const RecordedMap first(record(drive), options);

  sim::Drive other = drive;
  other.seed = 1;
  other.route = sim::straight_route(drive.scene, 60, 6, 1.5);
  other.reported_from_world = Pose::from_yaw(2, {300, -150, 7});
  const RecordedMap second(record(other), options);
  const Map both = Map::merge({first.map.path(), second.map.path()}, first.folder / "both.cdmap",
                              WriteMode::create, Placement::search);

  sim::Scenario scenario{drive, drive, {}};
  scenario.after.seed = 2;
  scenario.after.route = sim::straight_route(drive.scene, 0.5, 60, 2, -0.3);
  add_new_block(scenario, {1.2F, 1, 1.4F}, 50, 2);  // Out of the first map's reach.
  const Outcome outcome = patrol(both, record(scenario.after), options);
  CHECK(ok_share(outcome) == 1);
  CHECK(worst_offset_m(outcome, scenario) < 0.3);
  check_changes(outcome.changes, scenario);
}

TEST_CASE("A storey that was not mapped is not taken for the one below it", "[.long]") {
  const sim::Scenario scenario = sim::make_scenario(short_street());
  Recording upstairs = record(scenario.after);
  for (sim::Sweep& sweep : upstairs) sweep.world_from_sensor.translation.z += 6;
  const Outcome outcome = patrol(street_map(), upstairs);
  CHECK(outcome.frames_with(FrameStatus::ok) == 0);
  CHECK(outcome.frames.back().reason.find("storey") != std::string::npos);
}

TEST_CASE("A jump in height within the stated error is corrected", "[.long]") {
  const sim::Scenario scenario = sim::make_scenario(short_street());
  Recording sweeps = record(scenario.after);
  for (std::size_t i = 8; i < sweeps.size(); ++i) sweeps[i].world_from_sensor.translation.z += 1.2;
  check_found(patrol(street_map(), sweeps), scenario);
}

TEST_CASE("Among bays that look alike, no frame is put in the wrong one", "[.long]") {
  sim::Drive before;
  before.lidar.columns = 360;
  before.route = sim::straight_route(before.scene, 0, 6, 1);
  for (int bay = -25; bay <= 25; ++bay) {
    for (const double side : {-2.5, 2.5})
      before.scene.add(sim::make_block({0.8F, 1, 3}), 2.4 * bay, side);
  }
  sim::Scenario scenario{before, later(before), {}};
  scenario.after.reported_from_world = Pose::from_translation({1.5, 0, 0});
  const Outcome outcome = patrol(RecordedMap(record(before)).map, record(scenario.after));
  CHECK(worst_offset_m(outcome, scenario) < 0.3);
  CHECK(outcome.changes.empty());
}
