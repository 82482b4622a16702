// Callers whose structs are not the size of the library's.
#include "frames.hpp"
#include "refused.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

extern "C" changedet_status detect_unsized_scan(changedet_detector* detector, const void* points,
                                                size_t count, size_t stride, const double* pose,
                                                const changedet_result** result);

namespace {

/// As a later header would declare it.
template <class Struct>
struct Grown {
  Struct known;
  std::uint64_t added;
};

}  // namespace

TEST_CASE("A scan without a struct_size gives the same answer as one with it") {
  const TempDir dir;
  const auto map = map_in_c(dir / "map");
  const auto sized = detector_in_c(map.get()), unsized = detector_in_c(map.get());
  std::size_t changes = 0;
  for (const sim::Sweep& sweep : patrol().after) {
    const changedet_result *expected = detect_in_c(sized.get(), sweep), *result = nullptr;
    REQUIRE(detect_unsized_scan(unsized.get(), sweep.points.data(), sweep.points.size(),
                                sizeof(sim::Return), matrix_of(sweep.world_from_sensor).data(),
                                &result) == CHANGEDET_OK);
    REQUIRE(result->label_count == expected->label_count);
    CHECK(std::memcmp(result->labels, expected->labels,
                      result->label_count * sizeof(changedet_label)) == 0);
    changes += result->change_count;
  }
  CHECK(changes > 0);
}

TEST_CASE("A newer caller's structs are read, unless they use a field that the library lacks") {
  const TempDir dir;
  const auto detector = detector_in_c(map_in_c(dir / "map").get());
  const PackedScan packed(patrol().after[0]);
  const auto pose = matrix_of({});
  const std::vector<std::uint8_t> pixels(64 * 64, 128);
  Grown<changedet_calibrated_image> images[2]{};
  for (auto& image : images) {
    image.known = {
        {pixels.data(), 64, 64, 64, CHANGEDET_GREY8}, 50, 50, 32, 32, pose.data(), sizeof image};
  }
  Grown<changedet_scan> scan{packed.view(), 0};
  scan.known.images = &images[0].known;
  scan.known.image_count = 2;
  scan.known.struct_size = sizeof scan;
  const changedet_result* result = nullptr;
  const auto detect = [&] {
    return changedet_detector_detect_scan(detector.get(), &scan.known, &result);
  };
  REQUIRE(detect() == CHANGEDET_OK);
  CHECK(result->status == CHANGEDET_FRAME_OK);

  scan.added = 1;
  CHECK(detect() == CHANGEDET_UNSUPPORTED);
  scan.added = 0;
  images[1].added = 1;
  CHECK(detect() == CHANGEDET_UNSUPPORTED);
  images[1].known.struct_size = 0;
  CHECK(refused(detect(), "images differ in struct_size"));
  for (const std::size_t size : {sizeof(void*), sizeof scan - 1, std::size_t{1} << 20}) {
    scan.known.struct_size = size;
    CHECK(refused(detect(), "struct_size of scan"));
  }
}
