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
  return reinterpret_cast<const CType*>(values.data());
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
}

void lend(const PhotoResult& result, changedet_result& view) {
  view.place = result.place;
  view.features = same_layout<changedet_feature>(result.features);
  view.feature_count = result.features.size();
  view.mask = to_c(result.mask);
  view.ignored = static_cast<std::int32_t>(result.ignored);
}

template <class Result, class Frame>
const changedet_result* detect_and_lend(changedet_detector& self, const Frame& frame) {
  auto owned = std::make_unique<OwnedResult>();
  const auto start = std::chrono::steady_clock::now();
  const Result& result = owned->result.emplace<Result>(std::move(self.detector.detect(frame)));
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;

  owned->changes = to_c(owned->footprints.take_from(result.changes));
  owned->tracks = tracks_of(result.changes);
  owned->events = to_c(owned->event_footprints.take_from(result.events));
  owned->time_s = frame.time_s;
  if constexpr (std::is_same_v<Frame, Scan>) owned->merged = frame.merged;
  changedet_result& view = owned->view;
  view.status = static_cast<int>(result.status);
  view.milliseconds = took.count();
  view.changes = owned->changes.data();
  view.change_count = owned->changes.size();
  view.reason = result.reason.c_str();
  view.tracks = owned->tracks.data();
  view.events = owned->events.data();
  view.event_count = owned->events.size();
  view.footprints = owned->footprints.views().data();
  view.event_footprints = owned->event_footprints.views().data();
  lend(result, view);
  view.owner = owned.release();
  self.result.reset(&view);
  return &view;
}

changedet_status detect_points(changedet_detector* detector, const changedet_scan* scan,
                               const changedet_timing* timing, bool merged,
                               const changedet_result** result) {
  return guarded([&] {
    auto& lent = cleared(result, "result");
    std::vector<CalibratedImage> images;
    Scan frame = from_c(*required(scan, "scan"), timing, images);
    frame.merged = merged;
    lent = detect_and_lend<ScanResult>(*required(detector, "detector"), frame);
  });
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

changedet_status changedet_detector_create_since(const changedet_map* map,
                                                 const changedet_options* options,
                                                 const char* folder,
                                                 changedet_detector** detector) {
  return guarded([&] {
    auto& made = cleared(detector, "detector");
    made = new changedet_detector{Detector(required(map, "map")->map, options_from(options),
                                           read_history(required(folder, "folder")))};
  });
}

changedet_status changedet_detector_detect_scan(changedet_detector* detector,
                                                const changedet_scan* scan,
                                                const changedet_result** result) {
  return detect_points(detector, scan, nullptr, false, result);
}

changedet_status changedet_detector_detect_scan_at(changedet_detector* detector,
                                                   const changedet_scan* scan,
                                                   const changedet_timing* timing,
                                                   const changedet_result** result) {
  return detect_points(detector, scan, timing, false, result);
}

changedet_status changedet_detector_detect_cloud_at(changedet_detector* detector,
                                                    const changedet_scan* cloud,
                                                    const changedet_timing* timing,
                                                    const changedet_result** result) {
  return detect_points(detector, cloud, timing, true, result);
}

changedet_status changedet_detector_detect_photo(changedet_detector* detector,
                                                 const changedet_photo* photo,
                                                 const changedet_result** result) {
  return changedet_detector_detect_photo_at(detector, photo, nullptr, result);
}

changedet_status changedet_detector_detect_photo_at(changedet_detector* detector,
                                                    const changedet_photo* photo,
                                                    const changedet_timing* timing,
                                                    const changedet_result** result) {
  return guarded([&] {
    auto& lent = cleared(result, "result");
    lent = detect_and_lend<PhotoResult>(*required(detector, "detector"),
                                        from_c(*required(photo, "photo"), timing));
  });
}

changedet_status changedet_detector_changes(changedet_detector* detector,
                                            const changedet_change** changes, size_t* count) {
  return lend_list(
      detector, changes, count, "changes", [](changedet_detector & self) -> auto& {
        return self.changes = to_c(self.footprints.take_from(self.detector.changes()));
      });
}

changedet_status changedet_detector_tracks(changedet_detector* detector,
                                           const changedet_track** tracks, size_t* count) {
  return lend_list(
      detector, tracks, count, "tracks", [](changedet_detector & self) -> auto& {
        return self.tracks = tracks_of(self.footprints.take_from(self.detector.changes()));
      });
}

changedet_status changedet_detector_passers(changedet_detector* detector,
                                            const changedet_track** passers, size_t* count) {
  return lend_list(
      detector, passers, count, "passers", [](changedet_detector & self) -> auto& {
        self.passers = self.detector.passers();
        return self.tracks = to_c(self.footprints.take_from(self.passers));
      });
}

changedet_status changedet_detector_drain_passers(changedet_detector* detector,
                                                  const changedet_track** passers, size_t* count) {
  return lend_list(
      detector, passers, count, "passers", [](changedet_detector & self) -> auto& {
        self.passers = self.detector.drain_passers();
        return self.tracks = to_c(self.footprints.take_from(self.passers));
      });
}

changedet_status changedet_detector_marks(changedet_detector* detector,
                                          const changedet_marked** marks, size_t* count) {
  return lend_list(
      detector, marks, count, "marks", [](changedet_detector & self) -> auto& {
        return self.marks = to_c(self.footprints.take_from(self.detector.marks()));
      });
}

changedet_status changedet_detector_footprints(changedet_detector* detector,
                                               const changedet_footprint** footprints,
                                               size_t* count) {
  return lend_list(
      detector, footprints, count, "footprints",
      [](changedet_detector & self) -> auto& { return self.footprints.views(); });
}

changedet_status changedet_detector_coverage(changedet_detector* detector,
                                             changedet_coverage* coverage) {
  return guarded([&] {
    auto& lent = cleared(coverage, "coverage");
    auto& self = *required(detector, "detector");
    const Coverage found = self.detector.coverage();
    self.blocked = to_c(found.blocked);
    lent = {found.compared, self.blocked.data(), self.blocked.size()};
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
    lent = {self.patch.bytes.data(), self.patch.bytes.size()};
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
