// The work behind `Recorder`, free of `Map` and `Detector` so that any findings can be written.
#pragma once

#include <map>
#include <string>

#include "changedet/recorder.hpp"
#include "output/folder_draft.hpp"
#include "report/findings.hpp"
#include "report/photos/change_photos.hpp"
#include "report/photos/shared_camera.hpp"
#include "report/point_spool.hpp"

namespace changedet::report {

class ResultWriter {
 public:
  ResultWriter(const std::filesystem::path& folder, MapAccess map, const Exports& exports = {});

  void export_geojson(const std::string& crs);
  void add(const std::string& name, const Scan& scan, const ScanResult& result,
           double milliseconds);
  void add(const std::string& name, const Photo& photo, const PhotoResult& result,
           double milliseconds);
  void skip(const std::string& name, std::size_t points, FrameStatus status,
            const std::string& reason = {}, std::optional<double> time_s = {});
  void skip(const std::string& name, const Photo& photo, FrameStatus status,
            const std::string& reason = {});

  bool has_detected(Sensor sensor) const { return detected_.count(sensor) > 0; }

  /// Call once.
  Summary finish(DriveResult drive_result);

 private:
  std::filesystem::path stage_frame(const char* folder, const std::string& name,
                                    const char* extension) const;
  void record_photo(const std::string& name, const Photo& photo, const PhotoResult& result,
                    double milliseconds);
  void record_images(const Scan& scan, const ScanResult& result);
  void keep(const std::vector<Passer>& passers);
  void log(const std::vector<Event>& events, const FrameRecord& frame);
  void renumber_frames(Change& change);
  void take(DriveResult drive_result);
  void take_photo(std::uint64_t id);
  void place_camera_changes();
  bool merge(const MarkedChange& camera, const MarkedChange& lidar);
  void write_report() const;

  std::filesystem::path shown_folder_;
  output::FolderDraft draft_;
  Exports exports_;
  Findings findings_;
  /// From a detector's count of frames to an index in `findings_`.
  std::map<Sensor, std::vector<std::size_t>> detected_;
  std::map<std::uint64_t, Passer> passers_;  ///< By id. The detector may have forgotten them.
  PointSpool points_;
  ChangePhotos change_photos_;
  SharedCamera shared_camera_;
  output::OutputFile events_;
};

/// Where a change's patch lies in a result folder.
std::filesystem::path patch_name(std::uint64_t change_id);

inline constexpr const char* kChangesName = "changes.json";
inline constexpr const char* kRoutineName = "patches/routine";

}  // namespace changedet::report
