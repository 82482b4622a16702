#include "report/result_writer.hpp"

#include "changedet/core/limits.hpp"
#include "output/pictures.hpp"
#include "report/documents.hpp"
#include "report/exports.hpp"
#include "report/summary.hpp"
#include "report/views/preview.hpp"

namespace changedet::report {
namespace {

constexpr const char* kReportName = "report.html";
constexpr const char* kEventsName = "events.jsonl";
constexpr const char* kPlyName = "cloud.ply";
constexpr const char* kGeoJsonName = "changes.geojson";
constexpr const char* kMaskName = "keepout.pgm";
constexpr const char* kMaskYamlName = "keepout.yaml";
constexpr std::size_t kLongestName = 240;  // With an extension, it fits a file's 255 bytes.
constexpr std::size_t kPhotoBudgetBytes = 48 << 20;

void require(bool condition, const std::string& name, const char* complaint) {
  if (!condition) throw Error(ErrorCode::invalid_argument, "frame \"" + name + "\": " + complaint);
}

std::string reason_for(FrameStatus status, const std::string& given) {
  if (status == FrameStatus::ok) return {};
  if (!given.empty()) return given;
  return status == FrameStatus::lost ? "it could not be placed on the map"
                                     : "the map does not cover this place";
}

std::string features_csv(const std::vector<RankedFeature>& features) {
  std::string text = "x,y,probability,score\n";
  for (std::size_t i = 0; i < std::min(features.size(), kMostFeatures); ++i) {
    const auto& [x, y, probability, score] = features[i];
    text += output::text_of(x) + ',' + output::text_of(y) + ',' + output::text_of(probability) +
            ',' + output::text_of(score) + '\n';
  }
  return text;
}

void add_visited(const Scan& scan, const Pose& pose, std::vector<Vec3d>& visited) {
  constexpr std::size_t kCloudSamples = 2'000;
  if (!scan.merged) return visited.push_back(pose.translation);
  for (std::size_t i = 0; i < scan.points.count; i += 1 + scan.points.count / kCloudSamples) {
    const Vec3d point = pose * scan.points.position(i).cast<double>();
    if (norm(point) < limits::kCoordinateM) visited.push_back(point);
  }
}

std::string preview_name(std::size_t frame) { return output::text_of(frame) + ".jpg"; }

/// For the first changes, until the budget is spent.
std::map<std::uint64_t, PhotoPair> gather_photos(const Findings& findings,
                                                 const output::FolderDraft& draft) {
  std::map<std::uint64_t, PhotoPair> photos;
  std::size_t bytes = 0;
  for (const Change& change : findings.changes) {
    if (change.sensor != Sensor::camera || photos.count(change.frame) > 0) continue;
    const std::filesystem::path saved = draft.scratch(preview_name(change.frame));
    if (bytes > kPhotoBudgetBytes || !std::filesystem::exists(saved)) continue;
    const Image mapped = findings.map.picture(findings.frame_of(change).place);
    PhotoPair pair{mapped.bytes.empty() ? Bytes{} : preview(mapped.view()),
                   output::read_file(saved)};
    bytes += pair.before.size() + pair.after.size();
    photos[change.frame] = std::move(pair);
  }
  return photos;
}

/// The same for lidar changes, and then for passers.
std::map<std::uint64_t, Bytes> gather_change_photos(const Findings& findings,
                                                    const output::FolderDraft& draft) {
  std::map<std::uint64_t, Bytes> photos;
  std::size_t bytes = 0;
  const auto add = [&](std::uint64_t id) {
    if (bytes > kPhotoBudgetBytes || findings.photographed.count(id) == 0) return;
    photos[id] = output::read_file(draft.stage(photo_name(id)));
    bytes += photos[id].size();
  };
  for (const Change& change : findings.changes) add(change.id);
  for (const Passer& passer : findings.passers) add(passer.change.id);
  return photos;
}

}  // namespace

std::filesystem::path patch_name(std::uint64_t change_id) {
  return "patches/" + output::text_of(change_id) + ".patch";
}

ResultWriter::ResultWriter(const std::filesystem::path& folder, MapAccess map,
                           const Exports& exports)
    : shown_folder_(folder),
      draft_(folder, "result"),
      exports_(exports),
      findings_{std::move(map)},
      points_(draft_.scratch("points")),
      change_photos_(draft_.scratch("photos")),
      shared_camera_(draft_.scratch("views")),
      events_(draft_.stage(kEventsName)) {
  if (exports.map_is_temporary) findings_.map.path.clear();
  // A file that is in the way is better met now than after the drive.
  for (const char* name : {kChangesName, kReportName}) draft_.stage(name);
  if (exports.ply != PlyColours::none) draft_.stage(kPlyName);
  if (exports.geojson || !exports.crs.empty()) export_geojson(exports.crs);
  if (exports.keep_out) {
    for (const char* name : {kMaskName, kMaskYamlName}) draft_.stage(name);
  }
}

void ResultWriter::export_geojson(const std::string& crs) {
  draft_.stage(kGeoJsonName);
  exports_.geojson = true;
  exports_.crs = crs;
}

std::filesystem::path ResultWriter::stage_frame(const char* folder, const std::string& name,
                                                const char* extension) const {
  require(!name.empty() && name.size() <= kLongestName, name, "a name has 1 to 240 bytes");
  require(name.find_first_of({'/', '\0'}) == std::string::npos, name,
          "a name must be a file's name, without a slash");
  std::filesystem::path path = draft_.stage(folder + ('/' + name) + extension);
  require(!std::filesystem::exists(path), name, "the name was used before");
  return path;
}

void ResultWriter::add(const std::string& name, const Scan& scan, const ScanResult& result,
                       double milliseconds) {
  require(result.labels.size() == scan.points.count, name, "the result is another scan's");
  output::write_file(stage_frame("labels", name, ".label"), result.labels);
  const bool aligned = result.status == FrameStatus::ok;
  if (aligned) points_.add(scan, result);
  record_images(scan, result);
  const Pose& pose = aligned ? result.map_from_sensor : scan.world_from_sensor;
  std::optional<Vec3d> position;
  if (!scan.merged) position = pose.translation;
  if (aligned) findings_.sensor_up += pose.rotate({0, 0, 1});
  add_visited(scan, pose, findings_.visited);
  keep(result.passers);
  detected_[Sensor::lidar].push_back(findings_.scans.size());
  findings_.scans.push_back({name, result.status, milliseconds, position,
                             reason_for(result.status, result.reason), scan.time_s});
  findings_.scans.back().fit = result.fit;
  findings_.scans.back().moved_m = result.moved_m;
  log(result.events, findings_.scans.back());
}

void ResultWriter::record_images(const Scan& scan, const ScanResult& result) {
  for (const Event& event : result.events) {
    if (event.kind == EventKind::ended) change_photos_.close(event.change.id);
  }
  const bool may_be_photos = findings_.map.has_camera_part;
  if (result.status != FrameStatus::ok || (result.changes.empty() && !may_be_photos)) return;
  for (const CalibratedImage& camera : scan.images) {
    const CameraView view(scan.points, camera, result.map_from_sensor);
    for (const Change& change : result.changes) change_photos_.offer(change, view, camera.image);
    if (may_be_photos) shared_camera_.add_view(camera.image, view);
  }
}

void ResultWriter::skip(const std::string& name, std::size_t points, FrameStatus status,
                        const std::string& reason, std::optional<double> time_s) {
  require(status != FrameStatus::ok, name, "a scan that was skipped is lost or unmapped");
  require(points <= limits::kPointsPerScan, name, "it has too many points");
  output::write_file(stage_frame("labels", name, ".label"), std::vector<PointLabel>(points));
  findings_.scans.push_back({name, status, 0, std::nullopt, reason_for(status, reason), time_s});
}

void ResultWriter::add(const std::string& name, const Photo& photo, const PhotoResult& result,
                       double milliseconds) {
  record_photo(name, photo, result, milliseconds);
  shared_camera_.add_photo(photo.image, result);
  keep(result.passers);
  detected_[Sensor::camera].push_back(findings_.photos.size() - 1);
  log(result.events, findings_.photos.back());
}

void ResultWriter::skip(const std::string& name, const Photo& photo, FrameStatus status,
                        const std::string& reason) {
  require(status != FrameStatus::ok, name, "a photo that was skipped is lost or unmapped");
  PhotoResult result;
  result.status = status;
  result.reason = reason;
  record_photo(name, photo, result, 0);
}

void ResultWriter::record_photo(const std::string& name, const Photo& photo,
                                const PhotoResult& result, double milliseconds) {
  const int width = photo.image.width, height = photo.image.height;
  Image mask = result.mask;
  if (mask.bytes.empty()) mask = {width, height, PixelFormat::grey8, Bytes(width * height)};
  require(mask.width == width && mask.height == height, name, "the result is another photo's");
  const std::filesystem::path mask_path = stage_frame("masks", name, ".png");
  output::write_file(stage_frame("features", name, ".csv"), features_csv(result.features));
  output::write_file(mask_path, output::encode_png(mask));
  if (!result.changes.empty()) {
    output::write_file(draft_.scratch(preview_name(findings_.photos.size())),
                       preview(photo.image, mask));
  }
  std::optional<Vec3d> position;
  if (photo.world_from_camera) position = photo.world_from_camera->translation;
  findings_.photos.push_back({name, result.status, milliseconds, position,
                              reason_for(result.status, result.reason), photo.time_s, result.place,
                              width, height});
  findings_.photos.back().ignored = result.ignored;
}

void ResultWriter::write_report() const {
  Illustrations pictures;
  pictures.top_view = draw_top_view(findings_, points_, pictures.site);
  pictures.close_ups = take_close_ups(findings_, points_);
  pictures.photos = gather_photos(findings_, draft_);
  pictures.change_photos = gather_change_photos(findings_, draft_);
  write_report_html(draft_.stage(kReportName), draft_.folder(), findings_, pictures);
}

void ResultWriter::keep(const std::vector<Passer>& passers) {
  for (const Passer& passer : passers) passers_[passer.change.id] = passer;
}

void ResultWriter::log(const std::vector<Event>& events, const FrameRecord& frame) {
  for (const Event& event : events) events_.append(event_line(event, frame));
}

void ResultWriter::renumber_frames(Change& change) {
  const std::vector<std::size_t>& detected = detected_[change.sensor];
  for (std::uint64_t* frame : {&change.frame, &change.first_seen.frame, &change.last_seen.frame}) {
    require(*frame < detected.size(), output::text_of(*frame),
            "it shows a change, but was not recorded");
    *frame = detected[*frame];
  }
}

void ResultWriter::take(DriveResult drive_result) {
  std::size_t patches = 0;
  for (MarkedChange& marked : drive_result.marks) {
    const std::uint64_t id = marked.change.id;
    if (marked.mark != Mark::resolved) {
      output::write_file(draft_.stage(patch_name(id)),
                         drive_result.history.open.at(patches++).bytes);
    }
    if (marked.stands()) {
      renumber_frames(marked.change);
      findings_.changes.push_back(marked.change);
      take_photo(id);
    }
    findings_.marks[id] = marked;
  }
  if (!drive_result.history.routine.empty())
    output::write_file(draft_.stage(kRoutineName), drive_result.history.routine);
  place_camera_changes();
  findings_.sort_changes();
  keep(drive_result.passers);
  for (auto& [id, passer] : passers_) {
    renumber_frames(passer.change);
    take_photo(id);
    findings_.passers.push_back(std::move(passer));
  }
  findings_.coverage = std::move(drive_result.coverage);
  findings_.map_from_drive = drive_result.map_from_drive;
  findings_.last_id = drive_result.history.last_id;
}

void ResultWriter::take_photo(std::uint64_t id) {
  if (!change_photos_.has(id)) return;
  change_photos_.move(id, draft_.stage(photo_name(id)));
  findings_.photographed.insert(id);
}

void ResultWriter::place_camera_changes() {
  std::vector<Change> entries;
  for (const Change& change : findings_.changes) {
    const auto [position, same_as] = shared_camera_.place(change.id, findings_.changes);
    if (position) findings_.positions[change.id] = *position;
    if (same_as != 0 && merge(findings_.marks.at(change.id), findings_.marks.at(same_as))) {
      findings_.marks.erase(change.id);
    } else {
      entries.push_back(change);
    }
  }
  findings_.changes = std::move(entries);
}

/// A thing that is still there to the lidar, and new to the camera, may have been swapped.
bool ResultWriter::merge(const MarkedChange& camera, const MarkedChange& lidar) {
  if (camera.mark == Mark::is_new && lidar.mark != Mark::is_new && !lidar.change.routine)
    return false;
  findings_.also_by_camera[lidar.change.id].push_back(camera);
  log({{EventKind::ended, camera.change, EndReason::merged}}, findings_.photos.back());
  return true;
}

Summary ResultWriter::finish(DriveResult drive_result) {
  take(std::move(drive_result));
  points_.close();
  events_.close();

  write_changes_json(draft_.stage(kChangesName), findings_);
  write_report();
  if (exports_.ply != PlyColours::none) {
    write_ply(draft_.stage(kPlyName), findings_, points_, exports_.ply);
  }
  if (exports_.keep_out) {
    write_keep_out(draft_.stage(kMaskName), draft_.stage(kMaskYamlName), findings_.open_changes());
  }
  if (exports_.geojson) write_geojson(draft_.stage(kGeoJsonName), findings_, exports_.crs);
  draft_.commit(kChangesName);
  return summarise(findings_, shown_folder_ / kReportName);
}

}  // namespace changedet::report
