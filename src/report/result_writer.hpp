// The work behind `Recorder`, free of `Map` and `Detector` so that any findings can be written.
#pragma once

#include <functional>
#include <string>

#include "changedet/recorder.hpp"
#include "report/findings.hpp"
#include "report/folder_draft.hpp"
#include "report/point_spool.hpp"

namespace changedet::report {

class ResultWriter {
 public:
  ResultWriter(const std::filesystem::path& folder, MapSource map, const Exports& exports = {});

  void add(const std::string& name, const Scan& scan, const ScanResult& result,
           double milliseconds);
  void add(const std::string& name, const Photo& photo, const PhotoResult& result,
           double milliseconds);
  void skip(const std::string& name, std::size_t points, FrameStatus status);

  /// Call once.
  void finish(std::vector<Change> changes, const std::function<Patch(std::uint64_t)>& patch_of);

 private:
  std::filesystem::path stage_frame(const char* folder, const std::string& name,
                                    const char* extension) const;
  void write_report() const;

  FolderDraft draft_;
  Exports exports_;
  Findings findings_;
  std::vector<std::size_t> detected_scans_;  ///< From a detector's count to `findings_.scans`.
  PointSpool points_;
};

/// Where a change's patch lies in a result folder.
std::filesystem::path patch_name(std::uint64_t change_id);

inline constexpr const char* kChangesName = "changes.json";

}  // namespace changedet::report
