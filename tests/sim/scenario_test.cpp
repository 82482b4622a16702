#include "sim/scenario.hpp"

#include "io/log.hpp"
#include "sim/log_writer.hpp"
#include "sim/sites/street.hpp"
#include "support/catch.hpp"
#include "support/temp_dir.hpp"

namespace changedet::sim {
namespace {

ScenarioOptions short_street() {
  ScenarioOptions options;
  options.length_m = 16;
  options.spacing_m = 8;
  options.before.lidar.columns = options.after.lidar.columns = 300;
  options.before.camera = options.after.camera = {96, 48};
  return options;
}

TEST_CASE("a seed gives the same frames every time, and another seed gives others") {
  ScenarioOptions options = short_street();
  const auto image = [&] { return make_scenario(options).after.picture(1).image.bytes; };
  const auto point = [&] { return make_scenario(options).after.sweep(1).points.at(2000).position; };
  const auto first_image = image();
  const Vec3f first_point = point();
  CHECK((image() == first_image && point() == first_point));
  options.seed = 1;
  CHECK((image() != first_image && point() != first_point));
}

TEST_CASE("the two scenes differ by the listed changes alone") {
  const Scenario scenario = make_scenario(short_street());
  REQUIRE(scenario.changes.size() == 9);
  const auto &before = scenario.before.scene.things(), &after = scenario.after.scene.things();
  int gone = 0, come = 0, unlisted = 0;
  for (const auto& [id, thing] : before) {
    gone += after.count(id) == 0;
    unlisted += (after.count(id) == 0) != (scenario.change_of(id) != nullptr);
  }
  for (const auto& [id, thing] : after) {
    come += before.count(id) == 0;
    unlisted += (before.count(id) == 0) != (scenario.change_of(id) != nullptr);
  }
  CHECK(gone == 3 + 1);
  CHECK(come == 5 + 1);
  CHECK(unlisted == 0);
}

TEST_CASE("reported poses carry the error and the offset, and the truth the offset alone") {
  ScenarioOptions options = short_street();
  options.position_error_m = 2;
  options.opposite = true;
  options.world_offset = {500'000, 5'400'000, 100};
  const Scenario scenario = make_scenario(options);
  const Sweep sweep = scenario.after.sweep(1);
  const Pose truth = Pose::from_translation(options.world_offset) * scenario.after.route[1] *
                     scenario.after.lidar.vehicle_from_sensor();
  CHECK(norm(sweep.world_from_sensor.translation - truth.translation) == Approx(2));
  CHECK(truth.rotate({1, 0, 0}).x < -0.99);
  int inside = 0, outside = 0;
  for (const Return& point : sweep.points) {
    if (const TrueChange* change = scenario.change_of(point.thing)) {
      ++(change->box.grown(0.1).contains(truth * point.position.cast<double>()) ? inside : outside);
    }
  }
  CHECK(inside > 50);
  CHECK(outside == 0);
}

TEST_CASE("movers pass during the first drive only") {
  ScenarioOptions options = short_street();
  options.movers = 2;
  const Scenario scenario = make_scenario(options);
  const auto sees_mover = [](const Sweep& sweep) {
    return std::any_of(sweep.points.begin(), sweep.points.end(),
                       [](const Return& point) { return point.kind >= Class::moving_car; });
  };
  CHECK(sees_mover(scenario.before.sweep(0)));
  CHECK_FALSE(sees_mover(scenario.after.sweep(0)));
}

TEST_CASE("a repeating street looks the same one period on") {
  const Scene scene = make_repeating_street(2);
  const Camera camera{64, 32};
  const auto classes_at = [&](double x, double yaw_rad) {
    return render(scene, camera, scene.vehicle_pose(x, 0, yaw_rad) * camera.vehicle_from_camera(),
                  0)
        .classes;
  };
  const auto here = classes_at(0, kPi / 2), there = classes_at(Ground::kPeriodM, kPi / 2);
  int differing = 0;
  for (std::size_t i = 0; i < here.size(); ++i) differing += here[i] != there[i];
  CHECK(differing < 60);  // Gusts move leaves.
  CHECK(classes_at(40, kPi / 2) != here);
}

TEST_CASE("written logs read back as the drive") {
  const Scenario scenario = make_scenario(short_street());
  const Sweep sweep = scenario.after.sweep(2);
  std::vector<LogKind> kinds{LogKind::lidar};
  if (CHANGEDET_WITH_OPENCV) kinds.push_back(LogKind::coloured_lidar);
  for (const LogKind kind : kinds) {
    const test::TempDir folder;
    write_case(scenario, kind, folder.path());
    const io::Log log(folder / "after");
    REQUIRE(log.scans().size() == 3);
    const io::ScanFrame frame = log.read_scan(2);
    REQUIRE(frame.cloud.points.size() == sweep.points.size());
    CHECK(frame.cloud.points.back().position == sweep.points.back().position);
    const Vec3d probe{1, 2, 3};
    CHECK(norm(frame.world_from_sensor * probe - sweep.world_from_sensor * probe) < 1e-6);
    CHECK(frame.images.size() == (kind == LogKind::lidar ? 0 : 1));

    const auto labels = log.read_labels(frame);
    const auto truth = io::read_labels(folder / "truth/000002.label", labels.size());
    int changed = 0, wrong = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const Return& point = sweep.points[i];
      changed += truth[i] != 0;
      wrong += labels[i] >> 16 != point.thing || static_cast<Class>(labels[i]) != point.kind ||
               (truth[i] != 0) != (scenario.change_of(point.thing) != nullptr);
    }
    CHECK(changed > 20);
    CHECK(wrong == 0);
  }
}

TEST_CASE("panels hang flat on walls, and come and go in turn") {
  ScenarioOptions options;
  options.site = GENERATE(SiteKind::street, SiteKind::indoor);
  options.seed = 1;  // Some streets have too little wall in view for them all.
  options.length_m = 60;
  options.appeared = options.disappeared = options.replaced = options.stayed = 0;
  options.panels = 4;
  const Scenario scenario = make_scenario(options);
  REQUIRE(scenario.changes.size() == 4);
  for (std::size_t i = 0; i < 4; ++i) {
    const TrueChange& change = scenario.changes[i];
    const bool has_come = i % 2 == 0;
    REQUIRE(change.event == (has_come ? TrueEvent::appeared : TrueEvent::disappeared));
    const Scene& with = (has_come ? scenario.after : scenario.before).scene;
    const Scene& without = (has_come ? scenario.before : scenario.after).scene;
    const ThingId id = has_come ? change.after : change.before;
    CHECK(without.things().count(id) == 0);
    const Scene::Placed& panel = with.things().at(id);
    const Solid solid = placed(panel.thing.solids.at(0), panel.world_from_thing);
    const Posef& pose = solid.parent_from_solid;
    // The wall is half its thickness behind its middle. An end may overhang, but not sink in.
    for (const float along : {-solid.half_size.y, 0.F, solid.half_size.y}) {
      float to_wall = 100;
      for (const auto& [other, thing] : without.things()) {
        for (const Solid& part : thing.thing.solids) {
          if (part.kind != Class::building) continue;
          to_wall = placed(part, thing.world_from_thing)
                        .intersect(pose * Vec3f{0, along, 0}, pose.rotate({-1, 0, 0}), to_wall, {})
                        .value_or(to_wall);
        }
      }
      CHECK(to_wall > solid.half_size.x - 0.02);
      if (along == 0) CHECK(to_wall < solid.half_size.x + 0.02);
    }
  }
}

}  // namespace
}  // namespace changedet::sim
