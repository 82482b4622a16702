#include "sim/drive.hpp"

#include <algorithm>

#include "changedet/core/random.hpp"
#include "io/poses/slerp.hpp"
#include "sim/sites/props.hpp"

namespace changedet::sim {
namespace {

/// Before the first frame and after the last, the motion of the nearest step goes on.
Pose vehicle_pose_at(const Drive& drive, std::size_t frame, double offset_s) {
  if (offset_s == 0 || drive.size() < 2) return drive.route.at(frame);
  const double position = static_cast<double>(frame) + offset_s / drive.frame_interval_s;
  const double step = std::clamp(std::floor(position), 0.0, static_cast<double>(drive.size() - 2));
  const auto index = static_cast<std::size_t>(step);
  return io::slerp(drive.route[index], drive.route[index + 1], position - step);
}

Vec3d normal_vector(Random& random) { return {random.normal(), random.normal(), random.normal()}; }

/// A turn about the sensor and a shift, along the world's axes.
Pose drift_at(const Drive& drive, std::size_t frame) {
  const double per_frame = 1 / std::max(static_cast<double>(drive.size()) - 1, 1.0);
  const double turn_rad = radians(drive.pose_errors.drift_deg) * per_frame;
  Random random(drive.seed ^ 0xd41f7);
  const Vec3d direction = normal_vector(random);
  Vec3d shift = direction * (drive.pose_errors.drift_m * per_frame * static_cast<double>(frame) /
                             norm(direction));
  for (std::size_t i = 0; i < frame && turn_rad != 0; ++i) {
    const Vec3d step = drive.route[i + 1].translation - drive.route[i].translation;
    shift += Pose::from_yaw(turn_rad * static_cast<double>(i)).rotate(step) - step;
  }
  return Pose::from_yaw(turn_rad * static_cast<double>(frame), shift);
}

/// Likewise.
Pose jitter_at(const Drive& drive, std::size_t frame) {
  Random random(scramble(drive.seed ^ 0x7177e4) + frame);
  const Vec3d half_turn = normal_vector(random) * (radians(drive.pose_errors.jitter_deg) / 2);
  return Pose::from_quaternion(half_turn.x, half_turn.y, half_turn.z, 1,
                               normal_vector(random) * drive.pose_errors.jitter_m);
}

Pose reported_pose(const Drive& drive, std::size_t frame, const Pose& vehicle_from_sensor) {
  Pose pose = vehicle_pose_at(drive, frame, -drive.pose_errors.delay_s) * vehicle_from_sensor;
  for (const Pose& error : {drift_at(drive, frame), jitter_at(drive, frame)}) {
    pose = {(error * pose).rotation, pose.translation + error.translation};
  }
  return drive.reported_from_world * pose;
}

/// Where the vehicle was `distance_m` ago. It is taken to have come straight up to its start.
Pose pose_behind(const std::vector<Pose>& route, std::size_t frame, double distance_m) {
  for (; frame > 0; --frame) {
    const Vec3d back = route[frame - 1].translation - route[frame].translation;
    if (distance_m < norm(back))
      return {route[frame].rotation, route[frame].translation + back * (distance_m / norm(back))};
    distance_m -= norm(back);
  }
  return route[0] * Pose::from_translation({-distance_m, 0, 0});
}

/// The operator keeps to the robot's tracks, and lags and strays a little, with no common period.
void add_operator(const Drive& drive, std::size_t frame, Scene& scene) {
  const double time_s = drive.time_s(frame) + Random(drive.seed).uniform(0, 100);
  const Pose track =
      pose_behind(drive.route, frame, drive.operator_gap_m * (1 + 0.25 * std::sin(0.71 * time_s)));
  Thing person = make_prop(Prop::person, drive.seed);
  person.name = "operator";
  for (Solid& solid : person.solids) solid.kind = Class::moving_person;
  const Vec3d ahead = track.rotate({1, 0, 0});
  scene.add_at(std::move(person), track * Vec3d{0, 0.4 * std::sin(0.43 * time_s), 0},
               std::atan2(ahead.y, ahead.x));
}

}  // namespace

Scene Drive::scene_at(std::size_t frame) const {
  Scene now = scene;
  for (const auto& [thing, first_frame] : arrivals) {
    if (frame < first_frame) now.remove(thing);
  }
  for (const auto& [thing, start, step] : movers) {
    const Vec3d spot = start + step * static_cast<double>(frame);
    now.add(thing, spot.x, spot.y, std::atan2(step.y, step.x));
  }
  if (operator_gap_m > 0) add_operator(*this, frame, now);
  return now;
}

Pose Drive::true_lidar_pose(std::size_t frame, double offset_s) const {
  return vehicle_pose_at(*this, frame, offset_s) * lidar.vehicle_from_sensor();
}

Sweep Drive::sweep(std::size_t frame) const {
  const auto pose_at = [&](double offset_s) { return true_lidar_pose(frame, offset_s); };
  Sweep sweep = cast_moving(scene_at(frame), lidar, pose_at, scramble(seed) + frame, weather);
  sweep.world_from_sensor = reported_pose(*this, frame, lidar.vehicle_from_sensor());
  if (lidar.timing.duration_s > 0) sweep.time_s = time_s(frame);
  return sweep;
}

Picture Drive::picture(std::size_t frame) const {
  const Pose pose = route.at(frame) * camera.vehicle_from_camera();
  Picture picture =
      render(scene_at(frame), camera, pose, scramble(seed) + frame, lighting, weather.wind_m);
  picture.world_from_camera = reported_pose(*this, frame, camera.vehicle_from_camera());
  return picture;
}

std::vector<Pose> straight_route(const Scene& scene, double from_x, double to_x, double spacing_m,
                                 double y) {
  const bool back = to_x < from_x;
  const auto steps = static_cast<int>(std::abs(to_x - from_x) / spacing_m + 1e-9);
  std::vector<Pose> route;
  for (int i = 0; i <= steps; ++i) {
    route.push_back(scene.vehicle_pose(from_x + (back ? -i : i) * spacing_m, y, back ? kPi : 0));
  }
  return route;
}

}  // namespace changedet::sim
