// Sensors other than a deskewed 3D lidar: 2D scanners, depth cameras, and stamps at a sweep's ends.
#include "lidar/patrols.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// A room with a few cupboards, seen by a 2D scanner. A crate comes.
sim::Scenario furnished_room() {
  sim::Drive before;
  before.lidar = {sim::ScanPattern::spinning, 1, 540, 0, 0, 0.3};
  before.route = sim::straight_route(before.scene, 0, 8, 0.4);
  add_walls(before.scene, {{-3, -3, 0}, {13, 4, 3}});
  for (const Vec3d& at : {Vec3d{0.5, -2.4, 0}, {4.2, 3.3, 0}, {7.5, -2.2, 0}, {10.6, 2.1, 0}})
    before.scene.add(sim::make_block({1.2F, 0.9F, 1.8F}), at.x, at.y);
  sim::Scenario scenario{before, before, {}};
  scenario.after.seed = 3;
  scenario.after.route = sim::straight_route(before.scene, 0.1, 7, 0.25, 0.3);
  add_new_block(scenario, {0.9F, 0.9F, 0.6F}, 6, 1.6);
  return scenario;
}

/// The same drive by a forward depth camera, in its optical frame.
Recording depth_images(sim::Drive drive) {
  drive.lidar = {sim::ScanPattern::rosette, 6, 1200, -40, 40, 0.5, 6};
  const Pose body_from_optical = Pose::from_quaternion(-1, 1, -1, 1);
  Recording sweeps = record(drive);
  for (sim::Sweep& sweep : sweeps) {
    sweep.world_from_sensor = sweep.world_from_sensor * body_from_optical;
    for (sim::Return& point : sweep.points)
      point.position = body_from_optical.cast<float>().unrotate(point.position);
  }
  return sweeps;
}

/// Calls `use(scan)` for the frames of both sensors in turn.
template <class Use>
void play_both(const sim::Drive& drive, const Use& use) {
  const Recording images = depth_images(drive);
  for (std::size_t i = 0; i < drive.size(); ++i) {
    use(drive.sweep(i).scan());
    Scan image = images[i].scan();
    image.lidar = 1;
    use(image);
  }
}

}  // namespace

TEST_CASE("A 2D scanner is aligned from a metre off, and found from anywhere") {
  sim::Scenario scenario = furnished_room();
  scenario.after.reported_from_world =
      GENERATE(Pose::from_yaw(0.035, {1, 0.3, 0}), Pose::from_yaw(2, {300, -150, 7}));
  CAPTURE(scenario.after.reported_from_world.translation.x);
  const Outcome outcome = patrol(RecordedMap(record(scenario.before)).map, record(scenario.after));
  CHECK(ok_share(outcome) >= 0.7);
  CHECK(worst_offset_m(outcome, scenario) < 0.1);
  check_changes(outcome.changes, scenario);
}

TEST_CASE("A depth camera and a 2D scanner share a map", "[.long]") {
  const sim::Scenario scenario = furnished_room();
  const TempDir folder;
  Mapper mapper(folder / "site.cdmap");
  play_both(scenario.before, [&](const Scan& scan) { mapper.add(scan); });
  Detector detector(mapper.finish());
  play_both(scenario.after, [&](const Scan& scan) {
    const ScanResult& result = detector.detect(scan);
    CHECK(result.status == FrameStatus::ok);
    // The poses are exact, and each comes back in its sensor's own frame.
    const Pose error = scan.world_from_sensor.inverse() * result.map_from_sensor;
    CHECK(norm(error.translation) < 0.1);
    CHECK(error.angle_rad() < radians(1));
  });
  check_changes(detector.changes(), scenario);
  CHECK(detector.coverage().blocked.empty());
}

TEST_CASE("A pose is of the frame's stamp, at a sweep's start or its end", "[.long]") {
  sim::ScenarioOptions options = sim::small_site(sim::SiteKind::street, 0);
  options.length_m = 20;
  options.spacing_m = 1.2;
  options.speed_mps = 12;
  const double phase = GENERATE(0.0, 1.0);
  const bool map_is_raw = GENERATE(false, true);
  CAPTURE(phase, map_is_raw);
  options.after.lidar.timing = {0.1, true, phase};
  if (map_is_raw) options.before.lidar.timing = options.after.lidar.timing;
  const sim::Scenario scenario = sim::make_scenario(options);
  const RecordedMap site(record(scenario.before));
  CHECK(worst_offset_m(patrol(site.map, record(scenario.after)), scenario) < 0.25);

  // Sweeps that take no time show where the map itself lies.
  sim::Scenario instant = scenario;
  instant.after.lidar.timing = {};
  CHECK(worst_offset_m(patrol(site.map, record(instant.after)), instant) < 0.25);
}
