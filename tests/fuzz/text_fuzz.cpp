// The text readers: poses in every form, times, calib.txt, and the truth and results that `eval`
// reads.
#include <cmath>

#include "fuzz/fuzz.hpp"
#include "io/poses/calibration.hpp"
#include "io/poses/poses.hpp"
#include "io/poses/slam_poses.hpp"
#include "training/scoring/case_files.hpp"

namespace changedet::fuzz {
namespace {

template <io::Trajectory (*kParse)(std::string_view)>
void read_poses(std::string_view text) {
  const io::Trajectory trajectory = kParse(text);
  expect(!trajectory.poses.empty());
  for (const Pose& pose : trajectory.poses) expect(pose.is_rigid(1e-9));
  const io::Interpolator interpolator(trajectory);
  for (const double time_s : trajectory.times_s) {
    expect(interpolator.at(time_s).has_value());
    if (const auto between = interpolator.at(time_s + 0.01)) expect(between->is_rigid(1e-9));
  }
}

void read_times(std::string_view text) {
  for (const double time_s : io::parse_times(text)) expect(std::isfinite(time_s));
}

void read_calibration(std::string_view text) {
  const io::Calibration calibration = io::parse_calibration(text);
  expect(calibration.camera_from_lidar.is_rigid(1e-9));
  if (calibration.colour_camera)
    expect(calibration.colour_camera->camera_from_sensor.is_rigid(1e-9));
}

constexpr Parser kTextParsers[] = {
    read_poses<io::parse_poses>,
    read_times,
    read_calibration,
    [](std::string_view text) { training::parse_true_objects(text); },
    [](std::string_view text) { training::parse_lidar_changes(text); },
    [](std::string_view text) { training::parse_features(text); },
    read_poses<io::parse_g2o>,
    read_poses<io::parse_hba_poses>,
    read_poses<io::parse_lio_sam_poses>,
    read_poses<io::parse_nclt_poses>,
    [](std::string_view text) { expect(io::parse_hdl_keyframe(text).pose.is_rigid(1e-9)); },
    [](std::string_view text) { expect(io::parse_glim_submap(text).pose.is_rigid(1e-9)); },
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return run_one(kTextParsers, data, size);
}

}  // namespace changedet::fuzz
