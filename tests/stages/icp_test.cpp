#include "changedet/align/icp.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// A scene, and the surfels of a few scans along x.
struct IcpSite {
  sim::Scene scene;
  SurfelGrid map;
  Parallel serial;

  explicit IcpSite(const std::vector<Box>& boxes) {
    for (const Box& box : boxes) add_box(scene, box);
    for (std::uint32_t i = 0; i < 5; ++i) {
      const Pose pose = Pose::from_translation({2.0 * i - 4, 0, 1.3 + 0.1 * i});
      add_samples(map, placed(sim::cast(scene, wide_lidar(), pose, i)), i, CarriedSpace(0, {}));
    }
    for (SurfelBlock& block : map.blocks()) {
      for (Surfel& surfel : block.surfels) fit_shape(surfel, map);
    }
  }

  IcpResult fit(const sim::Sweep& sweep, const Pose& start, const Pose& prior) const {
    const AlignmentSample sample = sample_scan(filtered(sweep), kVoxelM);
    const Icp icp(sample, map, kVoxelM, serial);
    const IcpResult rigid = icp.fit_coarse_to_fine(start, prior);
    return icp.with_motion(rigid, rigid.alignment.map_from_sensor);
  }
};

const IcpSite& courtyard() {
  static const IcpSite site({{{-9, -7, 0}, {-8.5, 8, 5}},
                             {{10.1, -7, 0}, {11, 8, 5}},
                             {{-9, -7, 0}, {11, -6.3, 5}},
                             {{-9, 7.3, 0}, {11, 8, 5}},
                             {{3, 3, 0}, {5, 4.5, 2}}});
  return site;
}

const Pose kTruePose = Pose::from_yaw(0.3, {0.7, 0.4, 1.5});

}  // namespace

TEST_CASE("ICP recovers a known pose, and leaves a still scan alone") {
  const Pose error = GENERATE(Pose{}, Pose::from_yaw(0.06, {0.7, -0.5, 0.2}),
                              Pose::from_quaternion(0.015, -0.01, -0.02, 1, {-0.4, 0.6, -0.3}));
  const sim::Sweep sweep = sim::cast(courtyard().scene, wide_lidar(), kTruePose, 9);
  const IcpResult fit = courtyard().fit(sweep, kTruePose * error, kTruePose * error);
  const Pose left = kTruePose.inverse() * fit.alignment.map_from_sensor;
  CHECK(norm(left.translation) < 0.02);
  CHECK(left.angle_rad() < radians(0.15));
  CHECK(fit.alignment.motion.is_still());
  CHECK(fit.noise_m == Approx(kNoiseM).margin(0.01));
}

TEST_CASE("In a tunnel ICP corrects the pose across it, and keeps the prior along it") {
  static const IcpSite tunnel({{{-100, -3, 0}, {100, -2.5, 4}},
                               {{-100, 2.5, 0}, {100, 3, 4}},
                               {{-100, -3, 3.5}, {100, 3, 4}}});
  const double along_m = GENERATE(0.0, 0.7);
  const Pose prior = Pose::from_translation({along_m, 0.3, -0.15}) * kTruePose;
  const Pose start = Pose::from_translation({GENERATE(0.0, -1.0), 0, 0}) * prior;
  const IcpResult fit =
      tunnel.fit(sim::cast(tunnel.scene, wide_lidar(), kTruePose, 9), start, prior);
  const Vec3d off = fit.alignment.map_from_sensor.translation - kTruePose.translation;
  CHECK(off.x == Approx(along_m).margin(0.05));
  CHECK(std::hypot(off.y, off.z) < 0.03);
}

TEST_CASE("The information is high across a tunnel, and low along it") {
  const IcpSite tunnel({{{-100, -3, 0}, {100, -2.5, 4}}, {{-100, 2.5, 0}, {100, 3, 4}}});
  const Pose pose = Pose::from_translation({0, 0, 1.5});
  const IcpResult fit = tunnel.fit(sim::cast(tunnel.scene, wide_lidar(), pose, 9), pose, pose);
  const double along = fit.information[0], across = fit.information[7];
  CHECK(across > 30 * along);
  // Some hundreds of points on the walls, each good to the noise.
  CHECK(across * square(fit.noise_m) > 100);
  CHECK(across * square(fit.noise_m) < AlignmentSample::kSearchPoints);
}

TEST_CASE("Grass that has grown does not pull the pose down") {
  sim::Sweep sweep = sim::cast(courtyard().scene, wide_lidar(), kTruePose, 9);
  Random random(1);
  for (sim::Return& point : sweep.points) {
    // Beside a path, a ray stops at random in the last 30 cm of its descent.
    const Vec3d at = kTruePose * point.position.cast<double>();
    if (at.z < 0.05 && std::abs(at.y) > 1.5)
      point.position = point.position * static_cast<float>(1 - random.uniform(0.1, 0.3) / 1.5);
  }
  const FilteredScan scan = filtered(sweep);
  AlignmentSample sample = sample_scan(scan, kVoxelM);
  const auto sunk_m = [&] {
    const Icp icp(sample, courtyard().map, kVoxelM);
    return kTruePose.translation.z -
           icp.fit(kTruePose, kTruePose, kFineRounds).pose().translation.z;
  };
  REQUIRE(sunk_m() > 0.08);
  mark_porous(sample, view_of(scan, kVoxelM), kVoxelM);
  CHECK(sunk_m() < 0.04);
}

TEST_CASE("ICP recovers the motion within a sweep, from times or from azimuths") {
  sim::Lidar lidar = wide_lidar();
  lidar.timing = {0.1, GENERATE(true, false), 0.5, GENERATE(true, false), GENERATE(180.0, 50.0)};
  CAPTURE(lidar.timing.point_times, lidar.timing.clockwise, lidar.timing.start_azimuth_deg);
  const auto pose_at = [](double time_s) {
    return kTruePose * Pose::from_yaw(0.5 * time_s, {5 * time_s, 0, 0});
  };
  const sim::Sweep sweep = sim::cast_moving(courtyard().scene, lidar, pose_at, 9);
  const Alignment fit = courtyard().fit(sweep, kTruePose, kTruePose).alignment;

  // The mean distance of the points from where they were truly measured.
  const auto error_m = [&](const FilteredScan& scan, const Pose& pose) {
    double sum_m = 0;
    for (std::size_t i = 0; i < scan.points.size(); ++i) {
      const sim::Return& point = sweep.points[i];
      sum_m += norm(pose * scan.points[i].cast<double>() -
                    pose_at(point.time_s) * point.position.cast<double>());
    }
    return sum_m / static_cast<double>(scan.points.size());
  };
  FilteredScan scan = filtered(sweep);
  REQUIRE(error_m(scan, kTruePose) > 0.1);
  deskew(scan, fit.motion);
  CHECK(error_m(scan, fit.map_from_sensor) < 0.04);
}
