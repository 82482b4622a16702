#include "io/log.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "io/file.hpp"
#include "io/folder.hpp"
#include "io/image.hpp"

namespace changedet::io {
namespace {

const std::initializer_list<std::string_view> kPoseFiles = {"poses.txt", "poses.csv"};

Pose viewpoint_of(const FrameFile& frame) {
  const bool is_pcd = lower_case(frame.path.extension().string()) == ".pcd";
  return is_pcd ? parse_file(frame.path, parse_pcd_viewpoint) : Pose{};
}

// "2 of 9 (the first is 000000)", or nothing.
template <class Predicate>
std::string share_of(const std::vector<FrameFile>& frames, const Predicate& holds) {
  const auto first = std::find_if(frames.begin(), frames.end(), holds);
  if (first == frames.end()) return {};
  return std::to_string(std::count_if(first, frames.end(), holds)) + " of " +
         std::to_string(frames.size()) + " (the first is " + first->name + ")";
}

bool lacks_pose(const FrameFile& frame) { return !frame.pose; }

double median_distance(const Cloud& cloud, const Vec3d& from) {
  std::vector<double> distances;
  for (const CloudPoint& point : cloud.points) {
    const Vec3d p = point.position.cast<double>() + cloud.origin;
    if (is_finite(p) && p != Vec3d{}) distances.push_back(norm(p - from));
  }
  if (distances.empty()) return 0;
  const auto median = distances.begin() + distances.size() / 2;
  std::nth_element(distances.begin(), median, distances.end());
  return *median;
}

}  // namespace

Log::Log(const std::filesystem::path& folder, const LogOptions& options)
    : folder_(folder), options_(options) {
  if (const auto file = find_entry(folder, {"calib.txt"}))
    calibration_ = parse_file(*file, parse_calibration);
  if (options.poses == PoseSource::camera && !calibration_)
    fail(folder, "--poses camera needs a calib.txt");
  if (const auto frames = find_entry(folder, {"scans", "velodyne", "velodyne_sync", "pcd"}))
    open_scans(*frames);
  if (const auto frames = find_entry(folder, {"images"})) open_photos(*frames);
  if (scans_.empty() && photos_.empty()) {
    fail(folder,
         "not a log: it has no clouds in scans/, velodyne/ or velodyne_sync/, and no images in "
         "images/");
  }
}

void Log::open_scans(const std::filesystem::path& frames) {
  all_scans_ = list_frames(frames, is_cloud_file);
  if (all_scans_.empty()) fail(frames, "holds no .bin, .pcd or .ply file");
  assign_times(find_beside(frames, {"times.txt"}), all_scans_);
  const auto poses_file = find_beside(frames, kPoseFiles);
  if (poses_file && options_.poses != PoseSource::viewpoint) {
    take_pose_file(*poses_file);
  } else {
    take_viewpoints();
  }
  if (options_.colour) pair_colour_images();
  select_posed_scans();
  check_point_frame();
  check_level();
}

void Log::open_photos(const std::filesystem::path& frames) {
  if (!CHANGEDET_WITH_OPENCV && !scans_.empty()) {
    warnings_.emplace_back("images/ is not read: this build has no OpenCV");
    return;
  }
  photos_ = list_frames(frames, is_image_file);
  if (photos_.empty()) fail(frames, "holds no PNG, JPEG, BMP, PGM, PPM or TIFF file");
  const auto poses_file = find_beside(frames, kPoseFiles);
  if (!poses_file) {
    notes_.emplace_back("images have no poses.txt, so places are recognised by sight");
    return;
  }
  // The log's times.txt counts the scans, if the images have poses of their own.
  const bool own = poses_file->parent_path() == frames && !scans_.empty();
  assign_times(own ? find_entry(frames, {"times.txt"}) : find_beside(frames, {"times.txt"}),
               photos_);
  notes_.push_back("image poses are " + assign_poses(*poses_file, photos_));
  const bool calibrated = calibration_ && poses_file->parent_path() != frames;
  for (FrameFile& photo : photos_) {
    if (!calibrated || !photo.pose) continue;
    const Pose lidar_from_camera = calibration_->camera_from_lidar.inverse();
    photo.pose = follows_camera(*poses_file) ? lidar_from_camera * *photo.pose
                                             : *photo.pose * lidar_from_camera;
  }
  if (const std::string share = share_of(photos_, lacks_pose); !share.empty()) {
    warnings_.push_back("images outside the trajectory are recognised by sight: " + share);
  }
}

// A file inside the frames' folder holds for those frames, in place of the log's.
std::optional<std::filesystem::path> Log::find_beside(
    const std::filesystem::path& frames, std::initializer_list<std::string_view> names) const {
  const auto own = find_entry(frames, names);
  return own ? own : find_entry(folder_, names);
}

bool Log::follows_camera(const std::filesystem::path& poses_file) const {
  if (options_.poses != PoseSource::automatic) return options_.poses == PoseSource::camera;
  return calibration_ && poses_file == folder_ / poses_file.filename();
}

void Log::take_pose_file(const std::filesystem::path& file) {
  if (options_.poses == PoseSource::automatic &&
      viewpoint_of(all_scans_.back()).translation != Vec3d{}) {
    fail(all_scans_.back().path,
         "both its VIEWPOINT and " + file.filename().string() +
             " give a pose; choose with --poses viewpoint or --poses sensor");
  }
  if (options_.points == PointFrame::automatic) options_.points = PointFrame::sensor;
  const std::string format = assign_poses(file, all_scans_);
  const bool camera = follows_camera(file);
  notes_.push_back(
      "poses are " + format + ", read as the " +
      (camera ? "camera's because of calib.txt (--poses sensor overrides)" : "lidar's"));
  if (!camera) return;
  // KITTI's world is the first camera frame, with y down. The first lidar frame has z up.
  const Pose& camera_from_lidar = calibration_->camera_from_lidar;
  for (FrameFile& scan : all_scans_) {
    if (scan.pose) scan.pose = camera_from_lidar.inverse() * *scan.pose * camera_from_lidar;
  }
}

void Log::take_viewpoints() {
  bool any = options_.poses == PoseSource::viewpoint;
  for (FrameFile& scan : all_scans_) {
    scan.pose = viewpoint_of(scan);
    any = any || scan.pose->translation != Vec3d{};
  }
  if (!any)
    fail(folder_, "the scans have no poses: there is no poses.txt, and no PCD VIEWPOINT is set");
  if (options_.points == PointFrame::automatic) options_.points = PointFrame::world;
  const bool world = options_.points == PointFrame::world;
  notes_.push_back(std::string("poses are the PCDs' VIEWPOINT, with the points in the ") +
                   (world ? "world frame (--points sensor overrides)" : "sensor's frame"));
}

void Log::select_posed_scans() {
  std::remove_copy_if(all_scans_.begin(), all_scans_.end(), std::back_inserter(scans_), lacks_pose);
  const std::string share = share_of(all_scans_, lacks_pose);
  if (!share.empty()) warnings_.push_back("scans outside the trajectory cannot be used: " + share);
}

// A scan surrounds its sensor, so one far from the world's origin shows which frame it is in.
void Log::check_point_frame() const {
  const FrameFile& farthest = *std::max_element(scans_.begin(), scans_.end(), [](auto& a, auto& b) {
    return norm(a.pose->translation) < norm(b.pose->translation);
  });
  if (norm(farthest.pose->translation) < 20) return;
  const Cloud cloud = read_cloud(farthest.path, options_.bin_layout, limits::kPointsPerScan);
  const double if_world = median_distance(cloud, farthest.pose->translation);
  const double if_sensor = median_distance(cloud, {});
  const bool world = options_.points == PointFrame::world;
  if (world ? if_world <= 3 * if_sensor : if_sensor <= 3 * if_world) return;
  fail(farthest.path, world ? "its points lie around the origin, not its pose; use --points sensor"
                            : "its points lie around its pose, not the origin; use --points world");
}

void Log::check_level() {
  Box route;
  for (const FrameFile& scan : scans_) route.extend(scan.pose->translation);
  const Vec3d size = route.size();
  if (size.z > 3 && size.z > std::hypot(size.x, size.y)) {
    warnings_.emplace_back(
        "the route climbs more than it travels; the world's z must be up, "
        "and KITTI camera poses need their calib.txt");
  }
}

void Log::pair_colour_images() {
  std::map<std::string, std::vector<std::filesystem::path>> exposures;
  for (const std::filesystem::path& entry : list_folder(folder_)) {
    const std::string name = lower_case(entry.filename().string());
    if ((name + '_').rfind("image_2_", 0) != 0 || !std::filesystem::is_directory(entry)) continue;
    for (const FrameFile& image : list_frames(entry, is_image_file))
      exposures[image.name].push_back(image.path);
  }
  if (exposures.empty()) return;
  if (!CHANGEDET_WITH_OPENCV || !calibration_ || !calibration_->colour_camera) {
    warnings_.push_back(std::string("image_2/ is not read: ") + (CHANGEDET_WITH_OPENCV
                                                                     ? "it needs P2 in calib.txt"
                                                                     : "this build has no OpenCV"));
    return;
  }
  for (FrameFile& scan : all_scans_) scan.colour_images = exposures[scan.name];
  const std::string share =
      share_of(all_scans_, [](const FrameFile& f) { return f.colour_images.empty(); });
  if (!share.empty())
    warnings_.push_back("scans with no image of their name get no colour: " + share);
}

ScanFrame Log::read_scan(const FrameFile& file) const {
  ScanFrame frame;
  frame.name = file.name;
  frame.world_from_sensor = file.pose.value_or(Pose::from_translation({NAN, NAN, NAN}));
  frame.cloud = read_cloud(file.path, options_.bin_layout, limits::kPointsPerScan);
  if (!file.pose) return frame;
  if (options_.points == PointFrame::world) frame.cloud.transform(file.pose->inverse());
  if (frame.cloud.origin != Vec3d{}) {
    fail(file.path,
         "its points are over 500 m from the sensor; they must be in metres, and in the sensor's "
         "frame unless --points world is given");
  }
  for (const std::filesystem::path& path : file.colour_images) {
    frame.images.push_back(read_image(path));
    frame.calibrated.push_back(*calibration_->colour_camera);
    frame.calibrated.back().image = frame.images.back().view();
  }
  return frame;
}

PhotoFrame Log::read_photo(std::size_t index) const {
  const FrameFile& file = photos_.at(index);
  return {file.name, read_image(file.path), file.pose};
}

std::vector<std::uint32_t> Log::read_labels(const ScanFrame& frame) const {
  const auto labels = find_entry(folder_, {"labels"}).value_or(folder_ / "labels");
  return io::read_labels(labels / (frame.name + ".label"), frame.cloud.points.size());
}

}  // namespace changedet::io
