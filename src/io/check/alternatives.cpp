#include "io/check/alternatives.hpp"

#include <utility>

#include "io/file.hpp"

namespace changedet::io {
namespace {

// A damaged scan has none. Its fault is reported when it is read.
std::optional<Pose> viewpoint_of(const FrameFile& frame) try {
  return extension_of(frame.path) == ".pcd" ? parse_file(frame.path, parse_pcd_viewpoint) : Pose{};
} catch (const Error&) {
  return std::nullopt;
}

template <class Value>
void offer(ReadingChoice& choice, Value LogOptions::*field, Value value, const char* note) {
  Reading alternative{choice.usual.options, note};
  alternative.options.*field = value;
  choice.alternatives.push_back(std::move(alternative));
}

// Sets the points' frame to the usual one, unless the user has, and offers the other.
void assume_point_frame(PointFrame usual, ReadingChoice& choice) {
  if (choice.usual.options.points != PointFrame::automatic) return;
  choice.usual.options.points = usual;
  if (usual == PointFrame::sensor) {
    offer(choice, &LogOptions::points, PointFrame::world,
          "the points are in the world frame (--points sensor overrides)");
  } else {
    offer(choice, &LogOptions::points, PointFrame::sensor,
          "the points are in the sensor's frame (--points world overrides)");
  }
}

void offer_other_poses(bool calibrated, ReadingChoice& choice) {
  if (choice.usual.options.poses == PoseSource::camera) {
    offer(choice, &LogOptions::poses, PoseSource::sensor,
          "the poses are the lidar's, in spite of calib.txt (--poses camera overrides)");
  } else if (calibrated) {
    offer(choice, &LogOptions::poses, PoseSource::camera,
          "the poses are the camera's of calib.txt (--poses sensor overrides)");
  }
  offer(choice, &LogOptions::poses, PoseSource::inverse,
        "the poses lead from the world to the sensor");
}

// KITTI's world is the first camera frame, with y down. The first lidar frame has z up.
void convert_camera_poses(const Pose& camera_from_lidar, std::vector<FrameFile>& scans) {
  for (FrameFile& scan : scans) {
    if (scan.pose) scan.pose = camera_from_lidar.inverse() * *scan.pose * camera_from_lidar;
  }
}

ReadingChoice readings_of_pose_files(const std::filesystem::path& log,
                                     const std::vector<FrameFile>& scans, const PoseFiles& poses,
                                     const std::optional<Calibration>& calibration,
                                     const LogOptions& options) {
  const bool open = options.poses == PoseSource::automatic;
  if (open && options.pose_file.empty() &&
      viewpoint_of(scans.back()).value_or(Pose{}).translation != Vec3d{}) {
    fail(scans.back().path, "both its VIEWPOINT and " + poses.path.filename().string() +
                                " give a pose; choose with --poses viewpoint or --poses sensor");
  }
  std::vector<FrameFile> frames = scans;
  PoseNotes notes = assign_poses(poses, options, frames);
  const bool camera = follows_camera(log, poses, calibration.has_value(), options);

  ReadingChoice choice{notes.description, {options}, {}, std::move(notes.positions), {}};
  choice.may_hold_several_scans =
      poses.layout->poses == kFastLivoPoses && choice.written_route.size() >= 2 * scans.size();
  choice.usual.note = camera
                          ? ", read as the camera's because of calib.txt (--poses sensor overrides)"
                          : ", read as the lidar's";
  if (open) choice.usual.options.poses = camera ? PoseSource::camera : PoseSource::sensor;
  assume_point_frame(PointFrame::sensor, choice);
  if (notes.order_assumed) {
    offer(choice, &LogOptions::quaternion, QuaternionOrder::wxyz,
          "the quaternions have w first (--quaternion xyzw overrides)");
  }
  if (open) offer_other_poses(calibration.has_value(), choice);
  choice.place = [scans, poses, calibration](const LogOptions& reading) {
    std::vector<FrameFile> placed = scans;
    assign_poses(poses, reading, placed);
    if (calibration && reading.poses == PoseSource::camera)
      convert_camera_poses(calibration->camera_from_lidar, placed);
    return placed;
  };
  return choice;
}

std::optional<ReadingChoice> readings_of_viewpoints(const std::filesystem::path& log,
                                                    const ScanFiles& scans,
                                                    const LogOptions& options) {
  ReadingChoice choice{"the PCDs' VIEWPOINT", {options}, {}, {}, {}};
  std::vector<FrameFile> frames = scans.frames;
  assign_times(find_times(log, scans.folder), Matching::strict, frames);
  bool any = options.poses == PoseSource::viewpoint;
  for (FrameFile& scan : frames) {
    scan.pose = viewpoint_of(scan);
    if (!scan.pose) continue;
    choice.written_route.push_back(scan.pose->translation);
    any = any || scan.pose->translation != Vec3d{};
  }
  if (!any && !options.still) return std::nullopt;
  if (!any) choice.description = "all the origin, because of --still";
  assume_point_frame(any ? PointFrame::world : PointFrame::sensor, choice);
  if (choice.usual.options.points == PointFrame::world) {
    choice.usual.note = ", with the points in the world frame (--points sensor overrides)";
  }
  choice.place = [frames = std::move(frames)](const LogOptions& reading) {
    std::vector<FrameFile> placed = frames;
    for (FrameFile& scan : placed) {
      if (scan.pose)
        scan.pose->translation = scan.pose->translation * reading.metres_in_pose_unit();
    }
    return placed;
  };
  return choice;
}

}  // namespace

bool follows_camera(const std::filesystem::path& log, const PoseFiles& poses, bool calibrated,
                    const LogOptions& options) {
  if (options.poses != PoseSource::automatic) return options.poses == PoseSource::camera;
  return calibrated && poses.layout->matching == Matching::strict &&
         poses.path == log / poses.path.filename();
}

std::optional<ReadingChoice> list_readings(const std::filesystem::path& log, const ScanFiles& scans,
                                           const std::optional<Calibration>& calibration,
                                           const LogOptions& options) {
  const auto poses = options.poses == PoseSource::viewpoint
                         ? std::nullopt
                         : find_poses(log, scans.folder, scans.frames, options);
  if (!poses) return readings_of_viewpoints(log, scans, options);
  return readings_of_pose_files(log, scans.frames, *poses, calibration, options);
}

}  // namespace changedet::io
