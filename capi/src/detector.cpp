#include <algorithm>
#include <chrono>

#include "handles.hpp"

using namespace changedet;
using namespace changedet::capi;

namespace {

/// For the structs that are the same in both languages.
template <class CType, class CppType>
const CType* same_layout(const std::vector<CppType>& values) {
  static_assert(sizeof(CType) == sizeof(CppType) && std::is_standard_layout_v<CppType>);
  return reinterpret_cast<const CType*>(array_of(values));
}

void lend(const ScanResult& result, changedet_result& view) {
  const auto rows = to_c(result.map_from_sensor);
  std::copy(rows.begin(), rows.end(), view.map_from_sensor);
  view.labels = same_layout<changedet_label>(result.labels);
  view.label_count = result.labels.size();
  view.times = same_layout<changedet_stage_time>(result.times);
  view.time_count = result.times.size();
  view.fit.inliers = result.fit.inliers;
  view.fit.conflict = result.fit.conflict;
  std::copy(result.fit.information.begin(), result.fit.information.end(), view.fit.information);
  view.moved_m = result.moved_m;
  view.place = -1;
  view.features = empty_array<changedet_feature>();
  view.mask.data = empty_array<std::uint8_t>();
}

void lend(const PhotoResult& result, changedet_result& view) {
  view.place = result.place;
  view.features = same_layout<changedet_feature>(result.features);
  view.feature_count = result.features.size();
  view.mask = to_c(result.mask);
  view.ignored = static_cast<std::int32_t>(result.ignored);
  view.labels = empty_array<changedet_label>();
  view.times = empty_array<changedet_stage_time>();
}

template <class Result, class Frame>
const changedet_result* detect_and_lend(changedet_detector& self, const Frame& frame) {
  auto owned = std::make_unique<OwnedResult>();
  const auto start = std::chrono::steady_clock::now();
  const Result& result = owned->result.emplace<Result>(std::move(self.detector.detect(frame)));
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;

  changedet_result& view = owned->view;
  view.status = static_cast<int>(result.status);
  view.reason = result.reason.c_str();
  view.milliseconds = took.count();
  view.changes = array_of(owned->changes.assign(result.changes));
  view.tracks = array_of(owned->tracks.assign(result.changes, track_of));
  view.change_count = result.changes.size();
  view.events = array_of(owned->events.assign(result.events));
  view.event_count = result.events.size();
  lend(result, view);
  view.owner = owned.release();
  self.result.reset(&view);
  return &view;
}

/// Lends the array that `fill` stores in the detector's handle.
template <class T, class Fill>
changedet_status lend_list(changedet_detector* detector, const T** values, size_t* count,
                           const char* name, const Fill& fill) {
  return guarded([&] {
    lend_array(
        values, count, name, [&]() -> auto& { return fill(*required(detector, "detector")); });
  });
}

}  // namespace

changedet_status changedet_detector_create(const changedet_map* map,
                                           const changedet_options* options,
                                           changedet_detector** detector) {
  return guarded([&] {
    auto& made = cleared(detector, "detector");
    made = new changedet_detector{Detector(required(map, "map")->map, options_from(options),
                                           options != nullptr ? options->since : History{})};
  });
}

changedet_status changedet_detector_detect_scan(changedet_detector* detector,
                                                const changedet_scan* scan,
                                                const changedet_result** result) {
  return guarded([&] {
    auto& lent = cleared(result, "result");
    std::vector<CalibratedImage> images;
    lent = detect_and_lend<ScanResult>(*required(detector, "detector"), scan_from(scan, images));
  });
}

changedet_status changedet_detector_detect_photo(changedet_detector* detector,
                                                 const changedet_photo* photo,
                                                 const changedet_result** result) {
  return guarded([&] {
    auto& lent = cleared(result, "result");
    lent = detect_and_lend<PhotoResult>(*required(detector, "detector"), photo_from(photo));
  });
}

changedet_status changedet_detector_changes(changedet_detector* detector,
                                            const changedet_change** changes, size_t* count) {
  return lend_list(
      detector, changes, count, "changes", [](changedet_detector & self) -> auto& {
        return self.changes.assign(self.detector.changes());
      });
}

changedet_status changedet_detector_tracks(changedet_detector* detector,
                                           const changedet_track** tracks, size_t* count) {
  return lend_list(
      detector, tracks, count, "tracks", [](changedet_detector & self) -> auto& {
        return self.tracks.assign(self.detector.changes(), track_of);
      });
}

changedet_status changedet_detector_passers(changedet_detector* detector,
                                            const changedet_track** passers, size_t* count) {
  return lend_list(
      detector, passers, count, "passers", [](changedet_detector & self) -> auto& {
        return self.tracks.assign(self.detector.passers());
      });
}

changedet_status changedet_detector_drain_passers(changedet_detector* detector,
                                                  const changedet_track** passers, size_t* count) {
  return lend_list(
      detector, passers, count, "passers", [](changedet_detector & self) -> auto& {
        return self.tracks.assign(self.detector.drain_passers());
      });
}

changedet_status changedet_detector_marks(changedet_detector* detector,
                                          const changedet_marked** marks, size_t* count) {
  return lend_list(
      detector, marks, count, "marks",
      [](changedet_detector & self) -> auto& { return self.marks.assign(self.detector.marks()); });
}

changedet_status changedet_detector_coverage(changedet_detector* detector,
                                             changedet_coverage* coverage) {
  return guarded([&] {
    auto& lent = cleared(coverage, "coverage");
    auto& self = *required(detector, "detector");
    const Coverage found = self.detector.coverage();
    self.blocked.clear();
    for (const BlockedSector& sector : found.blocked) self.blocked.push_back(to_c(sector));
    lent = {found.compared, array_of(self.blocked), self.blocked.size()};
  });
}

changedet_status changedet_detector_map_from_drive(changedet_detector* detector,
                                                   const double** pose) {
  return guarded([&] {
    auto& lent = cleared(pose, "pose");
    auto& self = *required(detector, "detector");
    if (const std::optional<Pose> known = self.detector.map_from_drive()) {
      self.map_from_drive = to_c(*known);
      lent = self.map_from_drive.data();
    }
  });
}

changedet_status changedet_detector_patch(changedet_detector* detector, uint64_t change_id,
                                          changedet_patch* patch) {
  return guarded([&] {
    auto& lent = cleared(patch, "patch");
    auto& self = *required(detector, "detector");
    self.patch = self.detector.patch(change_id);
    lent = to_c(self.patch);
  });
}

changedet_status changedet_detector_history(changedet_detector* detector, const void** data,
                                            size_t* size) {
  return guarded([&] {
    auto& lent = cleared(data, "data");
    auto& count = cleared(size, "size");
    auto& self = *required(detector, "detector");
    self.history = encode_history(self.detector.history());
    lent = self.history.data();
    count = self.history.size();
  });
}

void changedet_detector_free(changedet_detector* detector) { delete detector; }

void changedet_result_keep(const changedet_result* result) {
  if (result != nullptr) ++static_cast<OwnedResult*>(result->owner)->holders;
}

void changedet_result_release(const changedet_result* result) {
  if (result == nullptr) return;
  auto* owned = static_cast<OwnedResult*>(result->owner);
  if (--owned->holders == 0) delete owned;
}
