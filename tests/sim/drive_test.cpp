#include "sim/drive.hpp"

#include <set>

#include "io/file.hpp"
#include "io/log.hpp"
#include "sim/log_writer.hpp"
#include "sim/presets.hpp"
#include "sim/sites/props.hpp"
#include "support/catch.hpp"
#include "support/temp_dir.hpp"

namespace changedet::sim {
namespace {

/// Along x in steps of 1 m, with a lidar of few rays and no noise.
Drive bare_drive(int frames) {
  Drive drive;
  drive.lidar = {ScanPattern::spinning, 8, 90, -20, 10, 1.2, 80, 0, 0};
  drive.route = straight_route(drive.scene, 0, frames - 1, 1);
  return drive;
}

/// Of the reported position from the true one.
Vec3d position_error(const Drive& drive, std::size_t frame) {
  return drive.sweep(frame).world_from_sensor.translation -
         drive.true_lidar_pose(frame).translation;
}

TEST_CASE("a raw sweep bends a wall, and the motion at each point's time straightens it") {
  constexpr double kSpeed = 10, kTurnRate = 0.5;
  for (const double phase : {0.0, 0.5, 1.0}) {
    Drive drive = bare_drive(3);
    const ThingId wall = drive.scene.add(make_block({2, 60, 12}), -9, 0);  // Its face is x = -8.
    drive.frame_interval_s = 1 / kSpeed;
    for (int i = 0; i < 3; ++i)
      drive.route[i] = Pose::from_yaw(kTurnRate * i / kSpeed, {1.0 * i, 0, 0});
    drive.lidar.timing = {0.1, true, phase};
    for (const std::size_t frame : {0, 2}) {
      const Sweep sweep = drive.sweep(frame);
      const Scan scan = sweep.scan();
      double bent_m = 0, left_m = 0;
      for (std::size_t i = 0; i < sweep.points.size(); ++i) {
        if (sweep.points[i].thing != wall) continue;
        const double time_s = scan.time_s.value_or(-1) + scan.points.time(i);
        const Vec3d point = scan.points.position(i).cast<double>();
        const Pose then = Pose::from_yaw(kTurnRate * time_s, {kSpeed * time_s, 0, 1.2});
        bent_m = std::max(bent_m, std::abs((scan.world_from_sensor * point).x + 8));
        left_m = std::max(left_m, std::abs((then * point).x + 8));
      }
      CHECK(bent_m > 0.4);
      CHECK(left_m < 1e-3);
    }
  }
}

TEST_CASE("without point times, a raw sweep's azimuth tells them") {
  for (const bool clockwise : {true, false}) {
    Drive drive = bare_drive(2);
    drive.lidar.timing = {0.1, false, 0, clockwise};
    const Sweep sweep = drive.sweep(0);
    CHECK_FALSE(sweep.scan().points.has_time());
    REQUIRE(sweep.points.size() > 300);
    double worst_s = 0;
    for (const Return& point : sweep.points) {
      const double turns = std::atan2(point.position.y, point.position.x) / (2 * kPi);
      worst_s =
          std::max(worst_s, std::abs(0.1 * (0.5 + (clockwise ? -turns : turns)) - point.time_s));
    }
    CHECK(worst_s < 0.1 / 90);
    CHECK(std::is_sorted(sweep.points.begin(), sweep.points.end(),
                         [](const Return& a, const Return& b) { return a.time_s < b.time_s; }));
  }
}

TEST_CASE("a fast sweep misses no thin thing, and the robot's body is not bent") {
  Drive drive = bare_drive(2);
  drive.lidar = {ScanPattern::spinning, 2, 3600, -30, 0, 1.2, 80, 0, 0, true};
  const ThingId pole = drive.scene.add(make_block({0.1F, 0.1F, 3}), 0.75, -3);
  const auto returns_on = [&](ThingId thing, Class kind) {
    std::vector<Vec3f> positions;
    for (const Return& point : drive.sweep(0).points) {
      if (point.thing == thing && point.kind == kind) positions.push_back(point.position);
    }
    return positions;
  };
  drive.lidar.timing.duration_s = 1e-9;
  const std::vector<Vec3f> body_at_rest = returns_on(0, Class::other_vehicle);
  drive.lidar.timing.duration_s = 1;
  CHECK(returns_on(pole, Class::other_object).size() == Approx(19).margin(3));
  CHECK(body_at_rest.size() > 1000);
  CHECK(returns_on(0, Class::other_vehicle) == body_at_rest);
}

TEST_CASE("thinning keeps one return of each cube that had any") {
  const auto cubes_of = [](const Sweep& sweep) {
    std::multiset<std::array<float, 3>> cubes;
    for (const Return& point : sweep.points) {
      const Vec3f p = point.position / 2;
      cubes.insert({std::floor(p.x), std::floor(p.y), std::floor(p.z)});
    }
    return cubes;
  };
  Drive drive = bare_drive(1);
  const auto all = cubes_of(drive.sweep(0));
  drive.lidar.thinning_m = 2;
  const auto kept = cubes_of(drive.sweep(0));
  const std::set<std::array<float, 3>> distinct(all.begin(), all.end());
  CHECK(kept.size() < all.size() / 2);
  CHECK(std::equal(kept.begin(), kept.end(), distinct.begin(), distinct.end()));
}

TEST_CASE("jitter has the stated spread, and leaves the points alone") {
  Drive drive = bare_drive(200);
  drive.lidar.columns = 4;
  const Vec3f point = drive.sweep(7).points.at(0).position;
  drive.pose_errors.jitter_m = 0.05;
  drive.pose_errors.jitter_deg = 0.5;
  double metres = 0, angles = 0;
  for (std::size_t frame = 0; frame < drive.size(); ++frame) {
    const Pose error =
        drive.true_lidar_pose(frame).inverse() * drive.sweep(frame).world_from_sensor;
    metres += squared_norm(error.translation);
    angles += square(error.angle_rad());
  }
  CHECK(std::sqrt(metres / (3 * 200)) == Approx(0.05).epsilon(0.1));
  CHECK(std::sqrt(angles / (3 * 200)) == Approx(radians(0.5)).epsilon(0.1));
  CHECK(drive.sweep(7).points.at(0).position == point);
}

TEST_CASE("drift makes a loop miss by the stated distance") {
  ScenarioOptions options = small_site(SiteKind::indoor);
  options.before.pose_errors.drift_m = 0.4;
  options.before.lidar.columns = 4;
  const Drive drive = make_scenario(options).before;
  const std::size_t last = drive.size() - 1;
  CHECK(norm(drive.route[last].translation - drive.route[0].translation) < options.spacing_m);
  CHECK(norm(position_error(drive, 0)) == 0);
  CHECK(norm(position_error(drive, 1)) == Approx(0.4 / last));
  CHECK(norm(position_error(drive, last)) == Approx(0.4));
}

TEST_CASE("a drifting heading bends a straight path into an arc") {
  Drive drive = bare_drive(101);
  drive.pose_errors.drift_deg = 10;
  const double radius_m = 100 / radians(10);
  CHECK(position_error(drive, 100).y ==
        Approx(radius_m * (1 - std::cos(radians(10)))).epsilon(0.02));
  CHECK(drive.sweep(100).world_from_sensor.angle_rad() == Approx(radians(10)));
}

TEST_CASE("a delay gives each scan an earlier pose") {
  Drive drive = bare_drive(3);
  drive.pose_errors.delay_s = 0.25;
  for (const std::size_t frame : {0, 2})
    CHECK(norm(position_error(drive, frame) - Vec3d{-0.25, 0, 0}) < 1e-9);
}

TEST_CASE("odometry from zero starts at the origin, turned, and is true in itself") {
  ScenarioOptions options = small_site(SiteKind::indoor);
  options.odometry_from_zero = true;
  options.world_offset = {500'000, 5'400'000, 100};
  const Scenario scenario = make_scenario(options);
  const Pose first = scenario.after.sweep(0).world_from_sensor;
  CHECK(norm(first.translation) < 1e-9);
  const Pose map_from_drive = scenario.true_pose(0) * first.inverse();
  CHECK(map_from_drive.angle_rad() >= radians(30));
  const Vec3d probe{1, 2, 3};
  CHECK(norm(map_from_drive * scenario.after.sweep(15).world_from_sensor * probe -
             scenario.true_pose(15) * probe) < 1e-6);
}

TEST_CASE("the operator follows the robot up the ramp, and is never still beside it") {
  ScenarioOptions options = small_site(SiteKind::two_storey);
  options.after.operator_gap_m = 2;
  options.after.lidar.columns = 90;
  const Scenario scenario = make_scenario(options);
  Boxf places;
  int unseen = 0;
  for (std::size_t frame = 0; frame < scenario.after.size(); frame += 3) {
    Boxf person;
    for (const Return& point : scenario.after.sweep(frame).points) {
      if (point.kind == Class::moving_person) person.extend(point.position);
    }
    unseen += person.empty();
    places.extend(person.centre());
  }
  CHECK(unseen == 0);
  CHECK((places.max.x < -0.5F && places.min.x > -3));
  CHECK((places.min.z > -1 && places.max.z < 0.5F));
  CHECK(std::min(places.size().x, places.size().y) > 0.5F);
}

TEST_CASE("a log of raw sweeps has their times, and the true poses of both drives") {
  ScenarioOptions options = small_site(SiteKind::indoor);
  options.scans = 3;
  options.before.lidar.columns = options.after.lidar.columns = 30;
  options.before.lidar.timing = {0.1, true};
  options.before.pose_errors.jitter_m = 0.1;
  const Scenario scenario = make_scenario(options);
  const test::TempDir folder;
  write_case(scenario, LogKind::lidar, folder.path());

  const Sweep sweep = scenario.before.sweep(2);
  const io::Log log(folder / "before");
  const io::ScanFrame frame = log.read_scan(2);
  CHECK((frame.scan().time_s == 3 && frame.scan().points.has_time()));
  REQUIRE(frame.cloud.points.size() == sweep.points.size());
  CHECK(frame.cloud.points.back().position == sweep.points.back().position);

  const auto truth = io::parse_file(folder / "truth/before_poses.txt", io::parse_poses).poses;
  CHECK(norm(truth.at(2).translation - Vec3d{5, 0, 1.2}) < 1e-9);
  CHECK(norm(frame.world_from_sensor.translation - Vec3d{5, 0, 1.2}) > 0.01);
}

}  // namespace
}  // namespace changedet::sim
