// What drivers really write, and which scans of a sensor are kept as keyframes.
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

struct TimedPoint {
  Vec3f position;
  double time = 0;
};

/// 1,001 points at different ranges, measured evenly from `first` to `last`.
std::vector<TimedPoint> timed_points(double first, double last) {
  std::vector<TimedPoint> points;
  for (int i = 0; i <= 1000; ++i)
    points.push_back(
        {{2 + 0.01F * static_cast<float>(i), 1, 0}, first + (last - first) * i / 1000});
  return points;
}

FilteredScan filtered_at(const std::vector<TimedPoint>& points, std::optional<double> stamp_s) {
  Scan scan{PointView::of(points), {}, {}, 0, stamp_s};
  scan.points.time_offset = offsetof(TimedPoint, time);
  scan.points.time_type = ScalarType::float64;
  return filter_scan(scan, 0.3F, kRangeM);
}

/// The keyframes of a walk of 8 m between two walls.
std::size_t keyframes_of_walk(const sim::Lidar& lidar, double step_m) {
  sim::Scene scene;
  for (const double y : {-3.0, 2.5}) add_box(scene, {{-10, y, 0}, {30, y + 0.5, 3}});
  std::vector<Keyframe> kept;
  for (int i = 0; i * step_m < 8; ++i) {
    const Keyframe offered = keyframe_of(
        placed(sim::cast(scene, lidar, Pose::from_translation({i * step_m, 0, 0.5}), i)));
    if (adds_to(kept, offered, kVoxelM)) kept.push_back(offered);
  }
  return kept.size();
}

}  // namespace

TEST_CASE("The stamp's place in a sweep is told by the points' times") {
  constexpr double kUnix = 1.7e9;
  const auto phase = [](double first, double last, std::optional<double> stamp_s) {
    return filtered_at(timed_points(first, last), stamp_s).stamp_phase;
  };
  CHECK(phase(0, 1e8, kUnix) == Approx(0).margin(1e-3));
  CHECK(phase(-0.1, 0, {}) == Approx(1).margin(1e-3));
  CHECK(phase(kUnix, kUnix + 0.1, kUnix + 0.1) == Approx(1).margin(1e-3));
  CHECK(phase(kUnix * 1e9, kUnix * 1e9 + 1e8, kUnix) == Approx(0).margin(1e-3));
  CHECK(phase(kUnix, kUnix + 0.1, {}) == 0.5F);
  CHECK(phase(kUnix, kUnix + 0.1, 12.0) == 0.5F);
}

TEST_CASE("A few wrapped times do not spoil a sweep") {
  std::vector<TimedPoint> points = timed_points(0, 1e8);
  for (std::size_t i = 300; i < 310; ++i) points[i].time = 4.29e9;
  const FilteredScan scan = filtered_at(points, {});
  for (const std::size_t i : {0, 250, 305, 1000})
    CHECK(scan.phases.at(i) == Approx(static_cast<double>(i) / 1000).margin(0.01));
}

TEST_CASE("Points at just a driver's greatest range are no returns, and a far wall's are") {
  std::vector<TimedPoint> points = timed_points(0, 1);
  CHECK(filtered_at(points, {}).returns == points.size());
  for (std::size_t i = 0; i < 100; ++i) {
    const float azimuth = 0.03F * static_cast<float>(i);
    points[i].position = Vec3f{std::cos(azimuth), std::sin(azimuth), 0} * 25;
  }
  const FilteredScan scan = filtered_at(points, {});
  CHECK(scan.returns == points.size() - 100);
  CHECK_FALSE(scan.in_range(50));
  CHECK(scan.in_range(1000));
}

TEST_CASE("A cloud in an optical frame is turned upright, and stays where it is in the world") {
  const std::vector<Vec3f> points{{0, 0, 3}, {1, 0, 3}, {0, 1, 2}};
  const Pose world_from_sensor = Pose::from_yaw(0.4, {1, 2, 3});
  FilteredScan scan = filter_scan({PointView::of(points), world_from_sensor}, 0.3F, kRangeM);
  turn_optical_frame(scan);
  CHECK(scan.points == std::vector<Vec3f>{{3, 0, 0}, {3, -1, 0}, {2, 0, -1}});
  CHECK(norm(scan.pose_of_points(world_from_sensor) * scan.points[1].cast<double>() -
             world_from_sensor * points[1].cast<double>()) < 1e-9);

  FilteredScan lidar =
      filtered(sim::cast(sim::Scene(), wide_lidar(8, 60), Pose::from_translation({0, 0, 1.5}), 0));
  turn_optical_frame(lidar);
  CHECK_FALSE(lidar.sensor_from_points);
}

TEST_CASE("Keyframes follow the space that is seen, not the pixels or the speed") {
  sim::Lidar camera{sim::ScanPattern::rosette, 6, 500, -35, 35};
  camera.max_range_m = 4;
  const std::size_t sparse = keyframes_of_walk(camera, 0.4);
  CHECK(keyframes_of_walk(camera, 0.1) < 2 * sparse);
  camera.columns = 3000;
  CHECK(3 * keyframes_of_walk(camera, 0.4) > 2 * sparse);
  // A lidar that sees far and all round gains little from a step.
  CHECK(keyframes_of_walk(wide_lidar(16), 0.4) < sparse);
}
