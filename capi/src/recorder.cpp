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

}  // namespace

changedet_status changedet_recorder_create(const char* folder, const changedet_map* map,
                                           int32_t ply, int32_t keep_out,
                                           changedet_recorder** recorder) {
  return guarded([&] {
    auto& made = output(recorder, "recorder");
    const Exports exports{enum_from(ply, PlyColours::segments, "ply"), keep_out != 0};
    made = new changedet_recorder{
        Recorder(required(folder, "folder"), required(map, "map")->map, exports)};
  });
}

changedet_status changedet_recorder_add_scan(changedet_recorder* recorder, const char* name,
                                             const changedet_scan* scan,
                                             const changedet_result* result) {
  return guarded([&] {
    std::vector<CalibratedImage> images;
    const Scan frame = from_c(*required(scan, "scan"), images);
    record<ScanResult>(recorder, name, frame, result);
  });
}

changedet_status changedet_recorder_add_photo(changedet_recorder* recorder, const char* name,
                                              const changedet_photo* photo,
                                              const changedet_result* result) {
  return guarded([&] {
    const Photo frame = from_c(*required(photo, "photo"));
    record<PhotoResult>(recorder, name, frame, result);
  });
}

changedet_status changedet_recorder_finish(changedet_recorder* recorder,
                                           changedet_detector* detector) {
  return guarded([&] {
    required(recorder, "recorder")->recorder.finish(required(detector, "detector")->detector);
  });
}

void changedet_recorder_free(changedet_recorder* recorder) { delete recorder; }
