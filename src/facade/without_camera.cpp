// Takes the camera half's place in a build without OpenCV.
#include "camera/camera.hpp"
#include "facade/map_impl.hpp"

namespace changedet::camera {
namespace {

[[noreturn]] void left_out() {
  throw Error(ErrorCode::unsupported, "this changedet was built without the camera half");
}

}  // namespace

std::unique_ptr<MapBuilder> make_builder(const MappingContext&) { left_out(); }
std::unique_ptr<Detector> make_detector(const DetectionContext&) { left_out(); }
void forget_visit(BlobStore&, std::int64_t, int) { left_out(); }
PictureRegion picture_region(const BlobStore&, std::int64_t, const Box&) { left_out(); }
Image picture(const BlobStore&, std::int64_t) { left_out(); }

NewPlaceIds merge(const BlobStore& source, BlobStore&, std::vector<AcceptedEvidence>&) {
  if (has_part(source, Sensor::camera)) left_out();
  return {};
}

CameraInfo describe(const BlobStore&) { return {"unsupported", 0, 0}; }

}  // namespace changedet::camera
