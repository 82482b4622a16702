// Places that look alike, and poses that slide: no frame is compared at the wrong one.
#include "lidar/patrols.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

sim::Drive light_drive(double to_x, double spacing_m) {
  sim::Drive drive;
  drive.lidar.beams = 16;
  drive.lidar.columns = 360;
  drive.route = sim::straight_route(drive.scene, 0, to_x, spacing_m);
  return drive;
}

/// A road between two walls, along which only the posts tell one spot from another.
sim::Scenario walled_road() {
  sim::Drive before = light_drive(24, 2);
  Random random(5);
  for (const double side : {-1, 1}) {
    before.scene.add(sim::make_block({140, 0.3F, 2.5F}), 10, 7 * side);
    for (double x = -14; x < 40; x += random.uniform(5, 9))
      before.scene.add(sim::make_block({0.7F, 0.7F, 3}), x, random.uniform(4, 5.5) * side);
  }
  sim::Scenario scenario{before, before, {}};
  scenario.after.seed = 7;
  scenario.after.route = sim::straight_route(before.scene, 0.5, 23, 1.5, 0.3);
  add_new_block(scenario, {1, 1, 1.4F}, 2, 2.5);
  return scenario;
}

sim::Drive empty_hall() {
  sim::Drive drive = light_drive(9, 1);
  drive.lidar.mount_height_m = 1;
  add_walls(drive.scene, {{-4, -6, 0}, {14, 7, 4}});
  for (const double x : {-1.0, 4.5, 11.0}) drive.scene.add(sim::make_block({0.6F, 0.6F, 4}), x, 5);
  return drive;
}

sim::Drive stocked_hall() {
  sim::Drive drive = empty_hall();
  for (const double x : {0.0, 5.0, 10.0}) {
    for (const double y : {-2.5, 2.5}) drive.scene.add(sim::make_block({3, 1, 1.8F}), x, y);
  }
  return drive;
}

/// The empty hall at the origin, and its stocked twin at `offset`.
Recording twin_halls(const Vec3d& offset) {
  Recording sweeps = record(empty_hall());
  sim::Drive twin = stocked_hall();
  twin.reported_from_world = Pose::from_translation(offset);
  for (sim::Sweep& sweep : record(twin)) sweeps.push_back(std::move(sweep));
  return sweeps;
}

Options with_poses_in_map_frame() {
  Options options;
  options.set("poses_in_map_frame", "true");
  return options;
}

}  // namespace

TEST_CASE("Odometry that reads long does not slide the drive along a road, and the move is told") {
  const sim::Scenario scenario = walled_road();
  Recording sweeps = record(scenario.after);
  for (std::size_t i = 0; i < sweeps.size(); ++i)
    sweeps[i].world_from_sensor.translation.x += 1.2 * std::clamp(static_cast<int>(i) - 4, 0, 5);
  const Outcome outcome = patrol(RecordedMap(record(scenario.before)).map, sweeps);
  CHECK(ok_share(outcome) >= 0.9);
  CHECK(worst_offset_m(outcome, scenario) < 0.3);
  check_changes(outcome.changes, scenario);
  CHECK(outcome.frames[5].moved_m == 0);
  CHECK(outcome.frames.back().moved_m == Approx(6).margin(0.2));
  CHECK(outcome.frames.back().fit.inliers > 0.8);
  CHECK(outcome.frames.back().fit.conflict < 0.05);
}

TEST_CASE("What misplaced scans found is withdrawn, and what was found before them stands") {
  const sim::Scenario scenario = walled_road();
  Recording sweeps = record(scenario.after);
  // Three scans are off by more than is searched, and the rest by less.
  for (std::size_t i = 6; i < sweeps.size(); ++i)
    sweeps[i].world_from_sensor.translation.x += i < 9 ? 3.2 : 1.7;
  Options options = with_poses_in_map_frame();
  options.lidar.pose_error_m = 1.8;
  const Outcome outcome = patrol(RecordedMap(record(scenario.before)).map, sweeps, options);
  REQUIRE(outcome.frames[8].changes.size() > 3);
  const std::vector<Event>& events = outcome.frames[9].events;
  CHECK(std::count_if(events.begin(), events.end(),
                      [](const Event& event) { return event.reason == EndReason::withdrawn; }) > 2);
  CHECK(outcome.changes.size() == 1);
  check_changes(outcome.changes, scenario);
}

TEST_CASE("A restocked hall is compared, unless its twin fits better", "[.long]") {
  const Recording restocked = record(later(stocked_hall()));
  const Outcome alone = patrol(RecordedMap(record(empty_hall())).map, restocked);
  CHECK(ok_share(alone) == 1);
  CHECK(alone.changes.size() >= 4);

  const RecordedMap twins(twin_halls({0, 45, 0}));
  const Outcome doubted = patrol(twins.map, restocked);
  CHECK(ok_share(doubted) == 0);
  CHECK(doubted.frames.back().reason.find("ambiguous") == 0);

  const Outcome told = patrol(twins.map, restocked, with_poses_in_map_frame());
  CHECK(ok_share(told) == 1);
  CHECK(told.changes.size() == alone.changes.size());
}

TEST_CASE("After a lift ride that the poses miss, the wrong storey is not compared", "[.long]") {
  Recording sweeps = record(later(empty_hall()));
  const std::size_t downstairs = sweeps.size();
  for (sim::Sweep& sweep : record(later(stocked_hall()))) sweeps.push_back(std::move(sweep));
  const Outcome outcome = patrol(RecordedMap(twin_halls({0, 0, 5})).map, sweeps);
  CHECK(outcome.frames_with(FrameStatus::ok) == downstairs);
  CHECK(outcome.frames.back().reason.find("ambiguous") == 0);
  CHECK(outcome.changes.empty());
}

TEST_CASE("Merging leaves a twin floor where its poses put it", "[.long]") {
  sim::Drive upper = empty_hall();
  upper.reported_from_world = Pose::from_translation({0, 0, 6});
  const RecordedMap first(record(empty_hall())), second(record(upper));
  const Map both = Map::merge({first.map.path(), second.map.path()}, first.folder / "both.cdmap");
  const Outcome outcome = patrol(both, record(later(upper)));
  CHECK(ok_share(outcome) == 1);
  CHECK(outcome.frames.back().map_from_sensor.translation.z == Approx(7).margin(0.05));
}

TEST_CASE("A lorry that is parked nearer does not move the robot instead", "[.long]") {
  sim::Drive before = light_drive(12, 2);
  before.lidar = {sim::ScanPattern::spinning, 16, 720, -15, 15, 1};
  for (const double x : {0, 27}) before.scene.add(sim::make_block({0.15F, 0.15F, 6}), x, 11);
  const sim::ThingId lorry = before.scene.add(sim::make_block({11, 2.5F, 3.5F}), 13, -7);
  sim::Scenario scenario{before, later(before), {}};
  scenario.after.scene.move(lorry, 13, -5.5);
  const Outcome outcome = patrol(RecordedMap(record(before)).map, record(scenario.after));
  CHECK(worst_offset_m(outcome, scenario) < 0.2);
}
