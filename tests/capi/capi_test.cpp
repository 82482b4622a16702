// The C ABI against the facade. tests/python drives the rest of it, through ctypes.
#include <cmath>
#include <string>

#include "changedet/core/change_footprint.hpp"
#include "changedet/recorder.hpp"
#include "frames.hpp"
#include "support/catch.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

template <class C, class Cpp>
constexpr bool pinned(C c, Cpp cpp, int value) {
  return static_cast<int>(c) == value && static_cast<int>(cpp) == value;
}

// A program that was built against an earlier header fills these, or steps through arrays of them.
static_assert(sizeof(void*) != 8 ||
              (sizeof(changedet_scan) == 88 && sizeof(changedet_photo) == 40 &&
               sizeof(changedet_change) == 80 && offsetof(changedet_result, owner) == 248));
static_assert(sizeof(void*) != 8 ||
              (sizeof(changedet_track) == 128 && sizeof(changedet_event) == 136 &&
               offsetof(changedet_event, track) == 8));
static_assert(pinned(CHANGEDET_LEFT - 1, EndReason::left, 0) &&
              pinned(CHANGEDET_WITHDRAWN - 1, EndReason::withdrawn, 1) &&
              pinned(CHANGEDET_MERGED - 1, EndReason::merged, 2));
static_assert(pinned(CHANGEDET_BEGAN, EventKind::began, 0) &&
              pinned(CHANGEDET_CONFIRMED, EventKind::confirmed, 1) &&
              pinned(CHANGEDET_ENDED, EventKind::ended, 2));
static_assert(pinned(CHANGEDET_NEW, Mark::is_new, 0) &&
              pinned(CHANGEDET_STILL_THERE, Mark::still_there, 1) &&
              pinned(CHANGEDET_RESOLVED, Mark::resolved, 2) &&
              pinned(CHANGEDET_NOT_SEEN, Mark::not_seen, 3));
static_assert(pinned(CHANGEDET_INVALID_ARGUMENT, ErrorCode::invalid_argument, 1) &&
              pinned(CHANGEDET_BAD_INPUT, ErrorCode::bad_input, 2) &&
              pinned(CHANGEDET_NOT_A_MAP, ErrorCode::not_a_map, 3) &&
              pinned(CHANGEDET_DAMAGED_MAP, ErrorCode::damaged_map, 4) &&
              pinned(CHANGEDET_NEWER_FORMAT, ErrorCode::newer_format, 5) &&
              pinned(CHANGEDET_ALREADY_EXISTS, ErrorCode::already_exists, 6) &&
              pinned(CHANGEDET_BUSY, ErrorCode::busy, 7) &&
              pinned(CHANGEDET_MISMATCH, ErrorCode::mismatch, 8) &&
              pinned(CHANGEDET_UNSUPPORTED, ErrorCode::unsupported, 9) &&
              pinned(CHANGEDET_IO, ErrorCode::io, 10));
static_assert(pinned(CHANGEDET_DISAPPEARED, ChangeKind::disappeared, 1) &&
              pinned(CHANGEDET_ALTERED, ChangeKind::altered, 2) &&
              pinned(CHANGEDET_CAMERA, Sensor::camera, 1) &&
              pinned(CHANGEDET_FRAME_LOST, FrameStatus::lost, 1) &&
              pinned(CHANGEDET_FRAME_UNMAPPED, FrameStatus::unmapped, 2) &&
              pinned(CHANGEDET_POINT_UNCHANGED, PointState::unchanged, 1) &&
              pinned(CHANGEDET_POINT_ALTERED, PointState::altered, 3) &&
              pinned(CHANGEDET_BGR8, PixelFormat::bgr8, 2) &&
              pinned(CHANGEDET_BGRA16, PixelFormat::bgra16, 9) &&
              pinned(CHANGEDET_SCALAR_UINT8 - 1, ScalarType::uint8, 1) &&
              pinned(CHANGEDET_SCALAR_FLOAT64 - 1, ScalarType::float64, 4) &&
              pinned(CHANGEDET_EXTEND, WriteMode::extend, 2) &&
              pinned(CHANGEDET_PLY_SEGMENTS, PlyColours::segments, 2));

bool refused(changedet_status status, const char* words) {
  UNSCOPED_INFO(changedet_last_error());
  return status == CHANGEDET_INVALID_ARGUMENT &&
         std::strstr(changedet_last_error(), words) != nullptr;
}

template <class... Arguments>
bool refuses_null(changedet_status (*function)(Arguments...)) {
  return function(Arguments{}...) == CHANGEDET_INVALID_ARGUMENT;
}

template <class... Functions>
bool all_refuse_null(Functions... functions) {
  return (refuses_null(functions) && ...);
}

bool is_footprint_of(const changedet_footprint& c, const Change& cpp) {
  Polygon::Ring ring;
  for (std::size_t i = 0; i < c.count; ++i) ring.push_back({c.xy[2 * i], c.xy[2 * i + 1]});
  return ring.size() >= 3 && ring == footprint_or_box(cpp);
}

bool same_labels(const changedet_result& c, const std::vector<PointLabel>& cpp) {
  return c.label_count == cpp.size() && std::memcmp(c.labels, cpp.data(), cpp.size() * 4) == 0;
}

}  // namespace

TEST_CASE("C gives the facade's answers, from an unaligned buffer") {
  const TempDir dir;
  Mapper mapper(dir / "cpp");
  for (const auto& sweep : patrol().before) mapper.add(sweep.scan());
  Detector cpp(mapper.finish());
  auto c = detector_in_c(map_in_c(dir / "c").get());  // It outlives its map's handle.

  std::vector<std::pair<const changedet_result*, std::vector<PointLabel>>> kept;
  for (const auto& sweep : patrol().after) {
    const ScanResult& expected = cpp.detect(sweep.scan());
    const changedet_result* result = detect_in_c(c.get(), sweep);
    REQUIRE(result != nullptr);
    CHECK(result->status == CHANGEDET_FRAME_OK);
    REQUIRE(result->change_count == expected.changes.size());
    REQUIRE(result->event_count == expected.events.size());
    for (std::size_t i = 0; i < result->change_count; ++i) {
      CHECK(is_footprint_of(result->footprints[i], expected.changes[i]));
    }
    for (std::size_t i = 0; i < result->event_count; ++i) {
      CHECK(is_footprint_of(result->event_footprints[i], expected.events[i].change));
    }
    CHECK(std::equal(result->map_from_sensor, result->map_from_sensor + 16,
                     matrix_of(expected.map_from_sensor).begin()));
    changedet_result_keep(result);
    kept.emplace_back(result, expected.labels);
  }

  const changedet_change* changes = nullptr;
  std::size_t count = 0;
  REQUIRE(changedet_detector_changes(c.get(), &changes, &count) == CHANGEDET_OK);
  REQUIRE(count == 3);
  const changedet_footprint* footprints = nullptr;
  REQUIRE(changedet_detector_footprints(c.get(), &footprints, &count) == CHANGEDET_OK);
  REQUIRE(count == 3);
  for (const Change& change : cpp.changes()) {
    CHECK((changes->id == change.id && changes->kind == static_cast<int>(change.kind) &&
           changes->box.max[1] == change.box.max.y && changes->confidence == change.confidence));
    CHECK(is_footprint_of(*footprints++, change));
    ++changes;
  }

  c.reset();
  for (const auto& [result, labels] : kept) {
    CHECK(same_labels(*result, labels));
    changedet_result_release(result);
  }
}

TEST_CASE("A bad argument gives a status and its cause, and leaves the handle usable") {
  const TempDir dir;
  const auto map = map_in_c(dir / "map");
  const auto detector = detector_in_c(map.get());
  const PackedScan packed(patrol().after[1]);
  const changedet_result* result = nullptr;
  const auto detecting = [&](const auto& spoil) {
    changedet_scan scan = packed.view();
    auto pose = matrix_of(patrol().after[1].world_from_sensor);
    scan.world_from_sensor = pose.data();
    spoil(scan, pose);
    return changedet_detector_detect_scan(detector.get(), &scan, &result);
  };
  CHECK(refused(detecting([](auto& s, auto&) { s.points.count = 0; }), "no points"));
  CHECK(refused(detecting([](auto& s, auto&) { s.points.data = nullptr; }), "null"));
  CHECK(refused(detecting([](auto& s, auto&) { s.points.intensity_type = 9; }), "cannot be 9"));
  CHECK(refused(detecting([](auto& s, auto&) { s.points.intensity_offset = -1; }), "negative"));
  CHECK(refused(detecting([](auto& s, auto&) { s.image_count = 1; }), "images is NULL"));
  CHECK(refused(detecting([](auto& s, auto&) { s.world_from_sensor = nullptr; }), "NULL"));
  CHECK(refused(detecting([](auto&, auto& m) { m[3] = NAN; }), "not finite"));
  CHECK(refused(detecting([](auto&, auto& m) { m[0] = 2; }), "not rigid"));
  CHECK(refused(detecting([](auto&, auto& m) { std::swap(m[3], m[12]); }), "column order"));
  CHECK(result == nullptr);
  REQUIRE(detecting([](auto&, auto&) {}) == CHANGEDET_OK);
  CHECK(result->status == CHANGEDET_FRAME_OK);

  changedet_options* options = nullptr;
  const char* value = nullptr;
  REQUIRE(changedet_options_create(&options) == CHANGEDET_OK);
  CHECK(refused(changedet_options_set(options, "speed", "1"), "unknown option"));
  CHECK(refused(changedet_options_set(options, "threads", nullptr), "value is NULL"));
  CHECK(changedet_options_set(options, "method", "voxel") == CHANGEDET_OK);
  REQUIRE(changedet_options_get(options, "method", &value) == CHANGEDET_OK);
  CHECK(std::string(value) == "voxel");
  changedet_options_free(options);

  changedet_mapper* mapper = nullptr;
  CHECK(refused(changedet_mapper_create((dir / "map").c_str(), nullptr, 3, &mapper), "write_mode"));
  CHECK(changedet_mapper_create((dir / "map").c_str(), nullptr, CHANGEDET_CREATE, &mapper) ==
        CHANGEDET_ALREADY_EXISTS);
  CHECK(mapper == nullptr);
}

TEST_CASE("Every function takes NULL") {
  CHECK(all_refuse_null(changedet_options_create, changedet_options_set, changedet_options_get));
  CHECK(all_refuse_null(changedet_mapper_create, changedet_mapper_add_scan,
                        changedet_mapper_add_photo, changedet_mapper_add_cloud,
                        changedet_mapper_finish));
  CHECK(all_refuse_null(changedet_detector_create, changedet_detector_detect_scan,
                        changedet_detector_detect_photo, changedet_detector_changes,
                        changedet_detector_patch, changedet_detector_footprints));
  CHECK(all_refuse_null(changedet_map_open, changedet_map_accept, changedet_map_accept_recorded,
                        changedet_map_ignore, changedet_map_undo, changedet_map_forget_visit,
                        changedet_map_merge, changedet_map_info, changedet_map_points,
                        changedet_map_picture));
  CHECK(all_refuse_null(changedet_recorder_create, changedet_recorder_add_scan,
                        changedet_recorder_add_photo, changedet_recorder_finish));
  changedet_options_free(nullptr);
  changedet_mapper_free(nullptr);
  changedet_detector_free(nullptr);
  changedet_map_free(nullptr);
  changedet_recorder_free(nullptr);
  changedet_result_keep(nullptr);
  changedet_result_release(nullptr);
}
