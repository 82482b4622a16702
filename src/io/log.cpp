#include "io/log.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "io/check/alternatives.hpp"
#include "io/check/coordinates.hpp"
#include "io/clouds/table.hpp"
#include "io/file.hpp"
#include "io/folder.hpp"
#include "io/images/image.hpp"
#include "io/tiles.hpp"
#include "io/units.hpp"

namespace changedet::io {
namespace {

// NCLT's scans and poses are in the body's frame, which has z down and lies below the lidar.
constexpr Pose kNcltBodyFromLidar{{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}, {0.002, -0.004, -0.957}};

bool is_nclt_scan(const FrameFile& frame, const LogOptions& options) {
  return !frame.merged && extension_of(frame.path) == ".bin" &&
         layout_by_name(frame.path, options.bin_layout) == BinLayout::nclt;
}

// "2 of 9 (the first is 000000)", or nothing.
template <class Predicate>
std::string share_of(const std::vector<FrameFile>& frames, const Predicate& holds) {
  const auto first = std::find_if(frames.begin(), frames.end(), holds);
  if (first == frames.end()) return {};
  return std::to_string(std::count_if(first, frames.end(), holds)) + " of " +
         std::to_string(frames.size()) + " (the first is " + first->name + ")";
}

FrameFile as_tiles(const std::vector<FrameFile>& clouds) {
  std::vector<std::filesystem::path> files;
  files.reserve(clouds.size());
  for (const FrameFile& cloud : clouds) files.push_back(cloud.path);
  return merged_cloud(files);
}

bool lacks_pose(const FrameFile& frame) { return !frame.pose; }

}  // namespace

bool is_drive(const std::filesystem::path& path) {
  return std::filesystem::is_directory(path) || is_cloud_file(path) || is_image_file(path);
}

Log::Log(const std::filesystem::path& path, LogOptions options)
    : folder_(path), options_(std::move(options)) {
  if (std::filesystem::is_regular_file(path)) {
    open_file();
    return;
  }
  if (const auto file = find_entry(path, {"calib.txt"}))
    calibration_ = parse_file(*file, parse_calibration);
  if (options_.poses == PoseSource::camera && !calibration_)
    fail(path, "--poses camera needs a calib.txt");
  if (const ScanFiles files = find_scans(path); !files.frames.empty()) open_scans(files);
  if (const auto frames = find_entry(path, {"images"})) {
    open_photos(*frames);
  } else if (scans_.empty() && !list_frames(path, is_image_file).empty()) {
    open_photos(path);
  }
  if (scans_.empty() && photos_.empty()) {
    fail(path,
         "not a log: it has no clouds or images, in itself or in a folder such as scans/, "
         "velodyne/ or images/");
  }
}

Log::Log(const std::vector<std::filesystem::path>& tiles, LogOptions options)
    : options_(std::move(options)) {
  open_merged(merged_cloud(tiles));
  folder_ = scans_[0].path;
}

void Log::open_file() {
  FrameFile frame{frame_name(folder_), folder_, std::nullopt, Pose{}};
  if (is_image_file(folder_)) {
    photos_ = {frame};
    return;
  }
  if (!is_cloud_file(folder_)) {
    fail(folder_, "not a log folder, a photo or a cloud (" + std::string(kCloudExtensions) + ")");
  }
  if (!options_.still) return open_merged(merged_cloud({folder_}));
  all_scans_ = scans_ = {frame};
  notes_.emplace_back("read as one scan, from the origin");
}

void Log::open_merged(const FrameFile& cloud) {
  all_scans_ = scans_ = {cloud};
  const std::string files = !cloud.tiles.empty()    ? std::to_string(cloud.tiles.size()) + " files "
                            : cloud.path != folder_ ? cloud.path.filename().string() + ' '
                                                    : "";
  notes_.push_back(files + "read as a merged cloud in the world frame");
}

void Log::open_scans(const ScanFiles& files) {
  if (files.frames[0].merged) return open_merged(files.frames[0]);
  const std::optional<ReadingChoice> readings =
      list_readings(folder_, files, calibration_, options_);
  if (!readings) {
    if (are_tiles(files.frames, options_)) return open_merged(as_tiles(files.frames));
    fail(folder_,
         "the scans have no poses: there is no poses.txt, and no PCD VIEWPOINT is set; name their "
         "file with --pose-file, give --still if the sensor did not move, or --points world if "
         "they make up one merged cloud");
  }
  const ReadingChoice& choice = *readings;
  const Reading reading =
      options_.unchecked ? choice.usual : blaming(folder_, [&] { return choose_reading(choice); });
  if (choice.may_hold_several_scans && reading.options.points == PointFrame::world)
    return open_merged(as_tiles(files.frames));
  options_ = reading.options;
  all_scans_ = choice.place(options_);
  for (FrameFile& scan : all_scans_) {
    if (scan.pose && is_nclt_scan(scan, options_)) scan.pose = *scan.pose * kNcltBodyFromLidar;
  }
  const bool usual = reading.note == choice.usual.note;
  notes_.push_back("poses are " + choice.description + (usual ? reading.note : ""));
  if (!usual) notes_.push_back("the scans agree only if " + reading.note);
  if (options_.colour) pair_colour_images();
  select_posed_scans();
  warn_of_vertical_route();
}

void Log::open_photos(const std::filesystem::path& frames) {
  if (!CHANGEDET_WITH_OPENCV && !scans_.empty()) {
    warnings_.emplace_back("images/ is not read: this build has no OpenCV");
    return;
  }
  photos_ = list_frames(frames, is_image_file);
  if (photos_.empty()) fail(frames, "holds no PNG, JPEG, BMP, PGM, PPM or TIFF file");
  std::optional<PoseFiles> poses = find_poses(folder_, frames, photos_, options_);
  const bool own =
      poses && (poses->path == frames || poses->path.parent_path() == frames) && frames != folder_;
  // A SLAM system's poses are its keyframes', which the images are not.
  if (poses && !own && !scans_.empty() && poses->layout->matching != Matching::strict &&
      options_.pose_file.empty())
    poses.reset();
  if (!poses) {
    assign_times(scans_.empty() ? find_times(folder_, frames) : std::nullopt, Matching::numbered,
                 photos_);
    if (options_.still) {
      for (FrameFile& photo : photos_) photo.pose = Pose{};
    } else {
      notes_.emplace_back("images have no poses.txt, so places are recognised by sight");
    }
    return;
  }
  LogOptions options = options_;
  if (own && !scans_.empty()) {  // Neither the log's times.txt nor its reading is theirs.
    poses->times = find_entry(frames, {"times.txt"});
    options = {};
  }
  notes_.push_back("image poses are " + assign_poses(*poses, options, photos_).description);
  for (FrameFile& photo : photos_) {
    if (!calibration_ || own || !photo.pose) continue;
    const Pose lidar_from_camera = calibration_->camera_from_lidar.inverse();
    photo.pose = follows_camera(folder_, *poses, true, options_) ? lidar_from_camera * *photo.pose
                                                                 : *photo.pose * lidar_from_camera;
  }
  if (const std::string share = share_of(photos_, lacks_pose); !share.empty()) {
    warnings_.push_back("images outside the trajectory are recognised by sight: " + share);
  }
}

void Log::select_posed_scans() {
  std::remove_copy_if(all_scans_.begin(), all_scans_.end(), std::back_inserter(scans_), lacks_pose);
  const std::string share = share_of(all_scans_, lacks_pose);
  if (!share.empty()) warnings_.push_back("scans outside the trajectory cannot be used: " + share);
}

void Log::warn_of_vertical_route() {
  Box route;
  for (const FrameFile& scan : scans_) route.extend(scan.pose->translation);
  const Vec3d size = route.size();
  if (size.z > 3 && size.z > std::hypot(size.x, size.y)) {
    warnings_.emplace_back(
        "the route runs mostly along z; if these are KITTI's camera poses, add their calib.txt");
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

void Log::read_merged(const FrameFile& file, ScanFrame& frame) const {
  std::vector<Cloud> tiles;
  std::set<std::string> conversions;
  std::size_t points = 0, withheld = 0;
  for (const auto& path : file.tiles.empty() ? std::vector{file.path} : file.tiles) {
    Cloud& tile = tiles.emplace_back(read_cloud(path, options_.bin_layout));
    points += tile.points.size();
    withheld += tile.withheld;
    blaming(path, [&] {
      require_point_limit(points, limits::kPointsPerCloud);
      conversions.insert(convert_to_metres(options_, tile));
      if (!options_.unchecked) require_precise(tile);
    });
  }
  if (points == withheld)
    fail(file.path, points == 0 ? "the cloud has no points" : "all points are withheld or noise");
  conversions.erase("");
  frame.notes.assign(conversions.begin(), conversions.end());
  if (withheld > 0)
    frame.notes.push_back(std::to_string(withheld) + " withheld or noise points are left out");
  Cloud& cloud = frame.cloud = join_tiles(std::move(tiles));
  if (!options_.unchecked && options_.units == LengthUnit::automatic)
    blaming(file.path, [&] { require_metres(cloud); });
  frame.world_from_sensor = frame.world_from_sensor * Pose::from_translation(cloud.origin);
  cloud.origin = {};
  cloud.has_time = false;  // They are those of many sweeps.
}

void Log::bring_to_sensor(const FrameFile& file, ScanFrame& frame) const {
  constexpr double kFarthestMiddleM = 500;
  Cloud& cloud = frame.cloud;
  const bool unit_known = options_.unchecked || options_.units != LengthUnit::automatic;
  // The scan's own unit says nothing of the poses'.
  if (const std::string note = convert_to_metres(options_, cloud); !note.empty() && !unit_known) {
    fail("its coordinate system is not in metres; give --units, and --pose-units if those differ");
  }
  if (!options_.unchecked) require_precise(cloud);
  if (options_.points == PointFrame::world) {
    cloud.transform(frame.world_from_sensor.inverse());
  } else if (norm(cloud.origin) > kFarthestMiddleM) {
    fail(
        "its points are over 500 m from the sensor; they must be in metres unless --units is "
        "given, and in the sensor's frame unless --points world is");
  } else if (is_nclt_scan(file, options_)) {
    cloud.transform(kNcltBodyFromLidar.inverse());
  } else if (cloud.origin != Vec3d{}) {
    cloud.transform({});
  }
}

ScanFrame Log::read_scan(const FrameFile& file) const {
  ScanFrame frame;
  frame.name = file.name;
  frame.time_s = file.time_s;
  frame.merged = file.merged;
  frame.world_from_sensor = file.pose.value_or(Pose::from_translation({NAN, NAN, NAN}));
  if (file.merged) {
    read_merged(file, frame);
    return frame;
  }
  frame.cloud = read_cloud(file.path, options_.bin_layout, limits::kPointsPerScan);
  if (!file.pose) return frame;
  blaming(file.path, [&] { bring_to_sensor(file, frame); });
  for (const std::filesystem::path& path : file.colour_images) {
    frame.images.push_back(read_image(path, Orientation::as_stored));
    frame.calibrated.push_back(*calibration_->colour_camera);
    frame.calibrated.back().image = frame.images.back().view();
  }
  return frame;
}

PhotoFrame Log::read_photo(std::size_t index) const {
  const FrameFile& file = photos_.at(index);
  return {file.name, read_image(file.path), file.pose, file.time_s};
}

std::vector<std::uint32_t> Log::read_labels(const ScanFrame& frame) const {
  const auto labels = find_entry(folder_, {"labels"}).value_or(folder_ / "labels");
  return io::read_labels(labels / (frame.name + ".label"), frame.cloud.points.size());
}

}  // namespace changedet::io
