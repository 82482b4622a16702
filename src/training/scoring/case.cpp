#include "training/scoring/case.hpp"

#include <cmath>

#include "io/file.hpp"
#include "io/folder.hpp"
#include "io/images/image.hpp"
#include "io/poses/poses.hpp"

namespace changedet::training {
namespace {

std::filesystem::path part_of_case(const std::filesystem::path& folder,
                                   std::initializer_list<std::string_view> names) {
  const auto found = io::find_entry(folder, names);
  if (!found) io::fail(folder, "not a case: it has no " + std::string(*names.begin()) + '/');
  return *found;
}

std::optional<SceneTruth> read_scene_truth(const TruthFolder& folder, const io::Log& after) {
  const auto objects = folder.find("objects.json");
  if (!objects) return std::nullopt;
  SceneTruth truth = io::parse_file(*objects, parse_true_objects);
  if (const auto poses = folder.find("poses.txt")) {
    for (const Pose& pose : io::parse_file(*poses, io::parse_poses).poses) {
      truth.route.push_back(pose.translation);
    }
  } else {
    for (const io::FrameFile& scan : after.scans()) truth.route.push_back(scan.pose->translation);
  }
  return truth;
}

/// A log may hold both sensors, and then the truth decides.
Sensor sensor_of(const TruthFolder& truth, const io::Log& after) {
  if (after.scans().empty()) return Sensor::camera;
  const bool labelled = truth.find(after.scans()[0].name + ".label").has_value();
  return labelled || after.photos().empty() ? Sensor::lidar : Sensor::camera;
}

FrameCount count_frames(const std::filesystem::path& results, Sensor sensor) {
  const std::filesystem::path file = results / "changes.json";
  if (!std::filesystem::exists(file)) return {};
  return io::parse_file(file,
                        [&](std::string_view text) { return parse_frame_count(text, sensor); });
}

}  // namespace

std::filesystem::path first_visit_of(const std::filesystem::path& case_folder) {
  return part_of_case(case_folder, {"before", "before.pcd", "before.ply", "before.bin"});
}

TruthFolder::TruthFolder(std::filesystem::path folder) : folder_(std::move(folder)) {
  for (const std::filesystem::path& file : io::list_folder(folder_)) {
    files_.emplace(io::lower_case(file.filename().string()), file);
  }
}

std::optional<std::filesystem::path> TruthFolder::find(const std::string& name) const {
  const auto [first, last] = files_.equal_range(io::lower_case(name));
  if (first == last) return std::nullopt;
  if (std::next(first) != last) io::fail(first->second, "another file differs only in letter case");
  return first->second;
}

std::filesystem::path TruthFolder::at(const std::string& name) const {
  const auto file = find(name);
  if (!file) io::fail(folder_ / name, "missing; each frame needs its truth");
  return *file;
}

Case::Case(const std::filesystem::path& folder, Host& host)
    : folder_(folder),
      truth_(part_of_case(folder, {"truth"})),
      name_((std::filesystem::absolute(folder) / "").lexically_normal().parent_path().filename()),
      host_(host),
      after_(host.open_log(part_of_case(folder, {"after"}))),
      sensor_(sensor_of(truth_, after_)),
      objects_(read_scene_truth(truth_, after_)) {}

void Case::map(const Options& options) { map_ = host_.make_map(first_visit_of(folder_), options); }

LidarScore Case::score_scans(const Options& options) const {
  Detector detector(map_.value(), options);
  Confusion voxels;
  FrameCount frames;
  for (const io::FrameFile& file : after_.all_scans()) {
    const io::ScanFrame frame = after_.read_scan(file);
    ScanResult result;
    if (file.pose) {
      result = std::move(detector.detect(frame.scan()));
    } else {
      result.status = FrameStatus::lost;
      result.labels.resize(frame.scan().points.count);
    }
    voxels += score_scan(frame, result.labels);
    frames.add(result.status);
    host_.throw_if_cancelled();
  }
  return with_objects(voxels, frames, detector.changes());
}

LidarScore Case::score_scans(const std::filesystem::path& results) const {
  Confusion voxels;
  for (const io::FrameFile& file : after_.all_scans()) {
    const io::ScanFrame frame = after_.read_scan(file);
    std::vector<PointLabel> labels;
    for (const std::uint32_t label :
         io::read_labels(results / "labels" / (frame.name + ".label"), frame.cloud.points.size())) {
      labels.push_back({static_cast<PointState>(label & 0xFFFF)});
    }
    voxels += score_scan(frame, labels);
    host_.throw_if_cancelled();
  }
  return with_objects(voxels, count_frames(results, Sensor::lidar),
                      io::parse_file(results / "changes.json", parse_lidar_changes));
}

CameraScore Case::rank_photos(const Options& options) const {
  Detector detector(map_.value(), options);
  CameraScore score;
  for (std::size_t i = 0; i < after_.photos().size(); ++i, host_.throw_if_cancelled()) {
    const io::PhotoFrame frame = after_.read_photo(i);
    const PhotoResult& result = detector.detect(frame.photo());
    score.queries.push_back(rank_photo(frame.name, result.features));
    score.frames.add(result.status);
  }
  return score;
}

CameraScore Case::rank_photos(const std::filesystem::path& results) const {
  CameraScore score{{}, count_frames(results, Sensor::camera)};
  for (const io::FrameFile& photo : after_.photos()) {
    const auto file = results / "features" / (photo.name + ".csv");
    score.queries.push_back(rank_photo(photo.name, io::parse_file(file, parse_features)));
  }
  return score;
}

Confusion Case::score_scan(const io::ScanFrame& frame, Span<const PointLabel> labels) const {
  const auto file = truth_.at(frame.name + ".label");
  const std::vector<std::uint32_t> truth = io::read_labels(file, frame.cloud.points.size());
  for (const std::uint32_t label : truth) {
    if ((label & 0xFFFF) > 2)
      io::fail(file, "a truth must be 0 (same), 1 (changed) or 2 (ignored)");
  }
  return score_voxels(frame.cloud.view(), truth, labels);
}

LidarScore Case::with_objects(const Confusion& voxels, const FrameCount& frames,
                              Span<const Change> changes) const {
  if (!objects_) return {voxels, {}, 0, frames};
  return {voxels, score_objects(*objects_, changes), 1, frames};
}

RankedQuery Case::rank_photo(const std::string& name, Span<const RankedFeature> features) const {
  constexpr std::uint8_t kChanged = 255, kIgnored = 128;
  const auto file = truth_.at(name + ".png");
  const Image truth = io::read_image(file);
  const auto is_truth = [](std::uint8_t v) { return v == 0 || v == kChanged || v == kIgnored; };
  if (truth.format != PixelFormat::grey8 ||
      !std::all_of(truth.bytes.begin(), truth.bytes.end(), is_truth)) {
    io::fail(file, "a truth must be 8-bit grey: 0 (same), 255 (changed) or 128 (ignored)");
  }
  RankedQuery query;
  query.has_change = std::count(truth.bytes.begin(), truth.bytes.end(), kChanged) > 0;
  for (std::size_t i = 0; i < std::min(features.size(), kMostFeatures); ++i) {
    const auto [x, y, probability, score] = features[i];
    if (!(x >= 0 && y >= 0 && x <= truth.width && y <= truth.height)) {
      io::fail(file, "smaller than its image: a feature lies outside it");
    }
    const long column = std::min<long>(std::lrint(x), truth.width - 1);
    const long row = std::min<long>(std::lrint(y), truth.height - 1);
    const std::uint8_t value = truth.bytes[row * truth.width + column];
    if (value != kIgnored) query.add(score, value == kChanged);
  }
  return query;
}

Cases::Cases(const std::vector<std::filesystem::path>& folders, Host& host) {
  for (const std::filesystem::path& folder : folders) cases_.emplace_back(folder, host);
}

void Cases::require_lidar(const std::string& purpose) const {
  for (const Case& one : cases_) {
    if (one.sensor() != Sensor::lidar) io::fail(one.name(), purpose + " is for lidar cases");
  }
}

void Cases::require_objects(const std::string& purpose) const {
  require_lidar(purpose);
  for (const Case& one : cases_) {
    if (!one.has_objects()) io::fail(one.name(), purpose + " needs truth/objects.json");
  }
}

void Cases::map(const Options& options) {
  for (Case& one : cases_) one.map(options);
}

LidarScore Cases::total(const Options& options) const {
  LidarScore sum;
  for (const Case& one : cases_) sum += one.score_scans(options);
  return sum;
}

}  // namespace changedet::training
