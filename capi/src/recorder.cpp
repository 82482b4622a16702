#include "handles.hpp"

using namespace changedet;
using namespace changedet::capi;

namespace {

template <class Result, class Frame>
void record(changedet_recorder* recorder, const char* name, const Frame& frame,
            const changedet_result* view) {
  const auto* owned = static_cast<const OwnedResult*>(required(view, "result")->owner);
  const auto* result = std::get_if<Result>(&required(owned, "the result's owner")->result);
  if (result == nullptr) refuse("the result is the other sensor's");
  required(recorder, "recorder")
      ->recorder.add(required(name, "name"), frame, *result, view->milliseconds);
}

FrameStatus status_from(int32_t status) {
  return enum_from(status, FrameStatus::unmapped, "status");
}

}  // namespace

changedet_status changedet_recorder_create(const char* folder, const changedet_map* map,
                                           int32_t ply, int32_t keep_out,
                                           changedet_recorder** recorder) {
  return guarded([&] {
    auto& made = cleared(recorder, "recorder");
    const Exports chosen{enum_from(ply, PlyColours::segments, "ply"), keep_out != 0};
    made = new changedet_recorder{
        Recorder(required(folder, "folder"), required(map, "map")->map, chosen)};
  });
}

changedet_status changedet_recorder_export_geojson(changedet_recorder* recorder, const char* crs) {
  return guarded([&] { required(recorder, "recorder")->recorder.export_geojson(or_empty(crs)); });
}

changedet_status changedet_recorder_add_scan(changedet_recorder* recorder, const char* name,
                                             const changedet_scan* scan,
                                             const changedet_result* result) {
  return guarded([&] {
    std::vector<CalibratedImage> images;
    record<ScanResult>(recorder, name, scan_from(scan, images), result);
  });
}

changedet_status changedet_recorder_add_photo(changedet_recorder* recorder, const char* name,
                                              const changedet_photo* photo,
                                              const changedet_result* result) {
  return guarded([&] { record<PhotoResult>(recorder, name, photo_from(photo), result); });
}

changedet_status changedet_recorder_skip_scan(changedet_recorder* recorder, const char* name,
                                              size_t points, const changedet_timing* timing,
                                              int32_t status, const char* reason) {
  return guarded([&] {
    required(recorder, "recorder")
        ->recorder.skip(required(name, "name"), points, status_from(status), or_empty(reason),
                        time_from(timing));
  });
}

changedet_status changedet_recorder_skip_photo(changedet_recorder* recorder, const char* name,
                                               const changedet_photo* photo,
                                               const changedet_timing* timing, int32_t status,
                                               const char* reason) {
  return guarded([&] {
    Photo frame = photo_from(photo);
    if (timing != nullptr) frame.time_s = time_from(timing);
    required(recorder, "recorder")
        ->recorder.skip(required(name, "name"), frame, status_from(status), or_empty(reason));
  });
}

changedet_status changedet_recorder_finish(changedet_recorder* recorder,
                                           changedet_detector* detector) {
  return guarded([&] {
    auto& self = *required(recorder, "recorder");
    self.summary = self.recorder.finish(required(detector, "detector")->detector);
  });
}

changedet_status changedet_recorder_summary(changedet_recorder* recorder,
                                            changedet_summary* summary) {
  return guarded([&] {
    auto& lent = cleared(summary, "summary");
    const std::optional<Summary>& found = required(recorder, "recorder")->summary;
    if (!found) refuse("the recorder has not finished");
    lent = {found->frames, found->compared, found->text.c_str()};
  });
}

void changedet_recorder_free(changedet_recorder* recorder) { delete recorder; }
