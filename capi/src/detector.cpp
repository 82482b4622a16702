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
  const auto rows = result.map_from_sensor.rows();
  std::copy(rows.begin(), rows.end(), view.map_from_sensor);
  view.map_from_sensor[15] = 1;
  view.labels = same_layout<changedet_label>(result.labels);
  view.label_count = result.labels.size();
  view.times = same_layout<changedet_stage_time>(result.times);
  view.time_count = result.times.size();
  view.place = -1;
}

void lend(const PhotoResult& result, changedet_result& view) {
  view.place = result.place;
  view.features = same_layout<changedet_feature>(result.features);
  view.feature_count = result.features.size();
  view.mask = to_c(result.mask);
}

template <class Result, class Frame>
const changedet_result* detect_and_lend(changedet_detector& self, const Frame& frame) {
  auto owned = std::make_unique<OwnedResult>();
  const auto start = std::chrono::steady_clock::now();
  const Result& result = owned->result.emplace<Result>(std::move(self.detector.detect(frame)));
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;

  owned->changes = to_c(result.changes);
  changedet_result& view = owned->view;
  view.status = static_cast<int>(result.status);
  view.milliseconds = took.count();
  view.changes = owned->changes.data();
  view.change_count = owned->changes.size();
  lend(result, view);
  view.owner = owned.release();
  self.result.reset(&view);
  return &view;
}

}  // namespace

changedet_status changedet_detector_create(const changedet_map* map,
                                           const changedet_options* options,
                                           changedet_detector** detector) {
  return guarded([&] {
    auto& made = output(detector, "detector");
    made = new changedet_detector{Detector(required(map, "map")->map, options_from(options))};
  });
}

changedet_status changedet_detector_detect_scan(changedet_detector* detector,
                                                const changedet_scan* scan,
                                                const changedet_result** result) {
  return guarded([&] {
    auto& lent = output(result, "result");
    std::vector<CalibratedImage> images;
    lent = detect_and_lend<ScanResult>(*required(detector, "detector"),
                                       from_c(*required(scan, "scan"), images));
  });
}

changedet_status changedet_detector_detect_photo(changedet_detector* detector,
                                                 const changedet_photo* photo,
                                                 const changedet_result** result) {
  return guarded([&] {
    auto& lent = output(result, "result");
    lent = detect_and_lend<PhotoResult>(*required(detector, "detector"),
                                        from_c(*required(photo, "photo")));
  });
}

changedet_status changedet_detector_changes(changedet_detector* detector,
                                            const changedet_change** changes, size_t* count) {
  return guarded([&] {
    output(changes, "changes");
    output(count, "count");
    auto& self = *required(detector, "detector");
    self.changes = to_c(self.detector.changes());
    *changes = self.changes.data();
    *count = self.changes.size();
  });
}

changedet_status changedet_detector_patch(changedet_detector* detector, uint64_t change_id,
                                          changedet_patch* patch) {
  return guarded([&] {
    auto& lent = output(patch, "patch");
    auto& self = *required(detector, "detector");
    self.patch = self.detector.patch(change_id);
    lent = {self.patch.bytes.data(), self.patch.bytes.size()};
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
