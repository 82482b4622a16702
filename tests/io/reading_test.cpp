// Mistaken logs are read rightly or refused, and sound ones are left alone.
#include <random>

#include "io/made_up_drive.hpp"

namespace changedet::test {
namespace {

// Of a pose that turns only about z: x y z and a quaternion.
std::string quaternion_row(const Pose& pose, bool w_first) {
  const double half = std::atan2(pose.rotation[1].x, pose.rotation[0].x) / 2;
  const auto& [x, y, z] = pose.translation;
  return w_first ? row_of({x, y, z, std::cos(half), 0, 0, std::sin(half)})
                 : row_of({x, y, z, 0, 0, std::sin(half), std::cos(half)});
}

std::string timed_rows(const Route& route, bool w_first) {
  std::string rows;
  for (std::size_t i = 0; i < route.size(); ++i) {
    rows += std::to_string(i) + ' ' + quaternion_row(route[i], w_first);
  }
  return rows;
}

void move_to_world(const Route& route, std::vector<Points>& scans) {
  for (std::size_t i = 0; i < scans.size(); ++i) {
    for (Vec3d& point : scans[i]) point = route[i] * point;
  }
}

template <class Value>
io::LogOptions with(Value io::LogOptions::*field, Value value) {
  io::LogOptions options;
  options.*field = value;
  return options;
}

const Pose kUtm = Pose::from_yaw(0.7, {412345.67, 5612345.89, 90.1});
const Hall kCorridor{{{-60, -1.2, 0}, {80, 1.2, 2.5}}, {}};

}  // namespace

TEST_CASE_METHOD(MadeUpDrive, "a log is read the way in which its scans agree") {
  drive();
  const Vec3d truth = route.back() * scans.back()[0];
  SECTION("points in the world frame") {
    move_to_world(route, scans);
    write(kitti_rows(route));
  }
  SECTION("w first") { write(timed_rows(route, true)); }
  SECTION("the lidar's poses beside calib.txt") {
    write(kitti_rows(route));
    save(folder / "calib.txt", "Tr: 0 -1 0 0 0 0 -1 -0.1 1 0 0 -0.3\n");
  }
  SECTION("VIEWPOINT with points in the sensor's frame") {
    for (std::size_t i = 0; i < scans.size(); ++i) {
      save(folder / (std::to_string(i) + ".pcd"), pcd_of(scans[i], quaternion_row(route[i], true)));
    }
  }
  check_last_point(truth);
  CHECK(io::Log(folder).notes().back().find("the scans agree only if") == 0);
  const io::Log unchecked(folder, with(&io::LogOptions::unchecked, true));
  CHECK(unchecked.notes().size() == 1);
}

TEST_CASE_METHOD(MadeUpDrive,
                 "in a corridor, where all scans look alike, their frame is still found") {
  drive(kCorridor, 0);
  const Vec3d truth = route.back() * scans.back()[0];
  if (GENERATE(false, true)) move_to_world(route, scans);
  write(kitti_rows(route));
  check_last_point(truth);
}

TEST_CASE_METHOD(MadeUpDrive,
                 "a mistake that no reading mends is refused, with the flag that does") {
  drive({}, 0);
  const Vec3d truth = route.back() * scans.back()[0];
  const auto in_millimetres = [](std::size_t, Pose pose) {
    pose.translation = pose.translation * 1000;
    return pose;
  };
  SECTION("w first on a straight road") {
    write(timed_rows(route, true));
    check_fails("--quaternion");
    check_last_point(truth, with(&io::LogOptions::quaternion, io::QuaternionOrder::wxyz));
  }
  SECTION("poses from the world to the sensor") {
    write(kitti_rows(reposed([](std::size_t, const Pose& pose) { return pose.inverse(); })));
    check_fails("--poses inverse");
    check_last_point(truth, with(&io::LogOptions::poses, io::PoseSource::inverse));
  }
  SECTION("identity poses") {
    write(kitti_rows(Route(route.size())));
    check_fails("its poses stand still");
    save(folder / "odometry.txt", kitti_rows(route));
    check_last_point(truth, with(&io::LogOptions::pose_file, {"odometry.txt"}));
  }
  SECTION("poses in millimetres") {
    write(kitti_rows(reposed(in_millimetres)));
    check_fails("--pose-units mm");
    check_last_point(truth, with(&io::LogOptions::pose_units, io::LengthUnit::mm));
  }
  SECTION("everything in millimetres") {
    for (Points& scan : scans) {
      for (Vec3d& point : scan) point = point * 1000;
    }
    write(kitti_rows(reposed(in_millimetres)));
    check_fails("--units mm");
    check_last_point(truth, with(&io::LogOptions::units, io::LengthUnit::mm));
  }
}

TEST_CASE_METHOD(MadeUpDrive, "UTM poses that were rounded are refused") {
  drive();
  const double step_m = GENERATE(0.5, 10.0);
  write(kitti_rows(reposed([&](std::size_t, const Pose& local) {
    Pose pose = kUtm * local;
    pose.translation.x = step_m > 1 ? std::round(pose.translation.x) : pose.translation.x;
    pose.translation.y = std::round(pose.translation.y / step_m) * step_m;
    return pose;
  })));
  check_fails(step_m > 1 ? "rounded to 10 m" : "rounded to 0.5 m");
}

TEST_CASE_METHOD(MadeUpDrive, "a merged cloud that is rounded or not in metres is refused") {
  drive();
  move_to_world(route, scans);
  const auto write_merged = [&](const std::function<Vec3d(const Vec3d&)>& change) {
    Points all;
    for (const Points& scan : scans)
      std::transform(scan.begin(), scan.end(), std::back_inserter(all), change);
    folder = save(scratch / "site.pcd", pcd_of(all));
  };
  write_merged([](const Vec3d& p) {
    const Vec3d far = kUtm * p;
    return Vec3d{far.x, std::round(2 * far.y) / 2, far.z};  // As a float has it.
  });
  check_fails("rounded to 0.5 m");
  write_merged([](const Vec3d& p) { return p * 1000; });
  check_fails("--units mm");
  write_merged([](const Vec3d& p) { return Vec3d{11 + p.x / 7e4, 48 + p.y / 1e5, p.z}; });
  check_fails("degrees");

  write_merged([](const Vec3d& p) {  // The centres of voxels are on a grid, and are sound.
    const Vec3d steps = kUtm * p * 5;
    return Vec3d{std::round(steps.x), std::round(steps.y), std::round(steps.z)} / 5;
  });
  CHECK(io::Log(folder).read_scan(0).scan().merged);
  write_merged([](const Vec3d& p) { return kUtm * p; });
  const io::ScanFrame frame = io::Log(folder).read_scan(0);
  CHECK(norm(frame.world_from_sensor * frame.cloud.points[0].position.cast<double>() -
             kUtm * scans[0][0]) < 1e-3);
}

TEST_CASE_METHOD(MadeUpDrive, "a sound log is taken as it is, however rough its poses") {
  Hall flat;
  flat.beams = 1;
  const int scene = GENERATE(0, 1, 2);
  drive(scene == 0 ? Hall{} : scene == 1 ? kCorridor : flat, scene == 1 ? 0 : 1);
  std::mt19937 random(7);
  const auto noise = [&](double size) { return size * (random() / 2147483648.0 - 1); };
  const auto shaken = [&](double metres, double degrees) {
    return [&noise, metres, degrees](std::size_t, const Pose& pose) {
      return pose * Pose::from_yaw(radians(noise(degrees)), {noise(metres), noise(metres), 0});
    };
  };
  const Pose upside_down = Pose::from_quaternion(1, 0, 0, 0),
             away = Pose::from_translation({900, 0, 0});
  const std::function<Pose(std::size_t, const Pose&)> faults[] = {
      shaken(0.1, 2),
      shaken(0.8, 5),
      [&](std::size_t i, const Pose& pose) { return i == 3 ? away * pose : pose; },
      [&](std::size_t i, const Pose& pose) { return i > 3 ? away * pose : pose; },
      [&](std::size_t, const Pose& pose) { return upside_down * pose; },
      [&](std::size_t, const Pose& pose) { return kUtm * pose; },
      [&](std::size_t, const Pose& pose) {
        return Pose::from_translation({5e5, 5e6, 0}) * pose;
      }};
  scans[5].clear();
  for (const auto& fault : faults) {
    INFO("scene " << scene << ", fault " << &fault - faults);
    const Route poses = reposed(fault);
    write(kitti_rows(poses));
    check_last_point(poses.back() * scans.back()[0]);
  }
}

TEST_CASE_METHOD(MadeUpDrive, "a reading that is only less wrong than the usual one is not taken") {
  drive({}, 0);
  const Pose mount = Pose::from_quaternion(0.3, 0.2, 0.5, 0.8);
  const Route poses = reposed([&](std::size_t, const Pose& pose) { return pose * mount; });
  write(kitti_rows(poses));
  check_last_point(poses.back() * scans.back()[0]);
}

TEST_CASE_METHOD(MadeUpDrive, "a still sensor is sound, whatever drives past it") {
  route = Route(8, Pose::from_translation({5, 0, 0.8}));
  for (std::size_t i = 0; i < route.size(); ++i) {
    Hall hall;
    hall.things.push_back({{2.0 * i - 5, 1.5, 0}, {2.0 * i, 3, 3}});
    scans.push_back(hall.scan(route[i]));
  }
  write(kitti_rows(route));
  check_last_point(route.back() * scans.back()[0]);

  std::filesystem::remove(folder / "poses.txt");
  check_fails("--still");
  check_last_point(scans.back()[0], with(&io::LogOptions::still, true));
}

}  // namespace changedet::test
