// The C ABI against the facade. tests/python drives the rest of it, through ctypes.
#include <cmath>
#include <string>

#include "changedet/core/change_footprint.hpp"
#include "changedet/recorder.hpp"
#include "frames.hpp"
#include "refused.hpp"
#include "support/catch.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

template <class C, class Cpp>
constexpr bool pinned(C c, Cpp cpp, int value) {
  return static_cast<int>(c) == value && static_cast<int>(cpp) == value;
}

// Compiled programs depend on these. A struct may gain fields only after its struct_size.
static_assert(sizeof(void*) != 8 || (offsetof(changedet_scan, struct_size) == 112 &&
                                     offsetof(changedet_photo, struct_size) == 64 &&
                                     offsetof(changedet_calibrated_image, struct_size) == 72 &&
                                     offsetof(changedet_patch, struct_size) == 24));
static_assert(sizeof(void*) != 8 ||
              (sizeof(changedet_change) == 104 && sizeof(changedet_track) == 152 &&
               sizeof(changedet_event) == 160 && sizeof(changedet_marked) == 176 &&
               sizeof(changedet_accepted) == 128 && sizeof(changedet_ignored) == 80 &&
               offsetof(changedet_result, owner) == 592));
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

template <class... Arguments>
bool refuses_null(changedet_status (*function)(Arguments...)) {
  return function(Arguments{}...) == CHANGEDET_INVALID_ARGUMENT;
}

template <class... Functions>
bool all_refuse_null(Functions... functions) {
  return (refuses_null(functions) && ...);
}

template <class... Items>
bool none_is_null(const Items*... arrays) {
  return ((arrays != nullptr) && ...);
}

template <class Item>
bool lends_empty_array(changedet_status (*list)(changedet_detector*, const Item**, size_t*),
                       changedet_detector* detector) {
  const Item* items = nullptr;
  std::size_t count = 1;
  return list(detector, &items, &count) == CHANGEDET_OK && count == 0 && items != nullptr;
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
      CHECK(is_footprint_of(result->changes[i].footprint, expected.changes[i]));
    }
    for (std::size_t i = 0; i < result->event_count; ++i) {
      CHECK(is_footprint_of(result->events[i].track.change.footprint, expected.events[i].change));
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
  for (const Change& change : cpp.changes()) {
    CHECK((changes->id == change.id && changes->kind == static_cast<int>(change.kind) &&
           changes->box.max[1] == change.box.max.y && changes->confidence == change.confidence));
    CHECK(is_footprint_of(changes->footprint, change));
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

TEST_CASE("An empty scan is lost, and no empty array is NULL") {
  const TempDir dir;
  const auto map = map_in_c(dir / "map");
  const auto detector = detector_in_c(map.get());
  const auto pose = matrix_of({});
  changedet_scan scan = scan_of({}, pose.data());
  scan.merged = GENERATE(0, 1);
  const changedet_result* result = nullptr;
  REQUIRE(changedet_detector_detect_scan(detector.get(), &scan, &result) == CHANGEDET_OK);
  CHECK(result->status == CHANGEDET_FRAME_LOST);
  CHECK(result->change_count + result->event_count + result->label_count == 0);
  CHECK(none_is_null(result->changes, result->tracks, result->events, result->labels, result->times,
                     result->features, result->mask.data));

  CHECK(lends_empty_array(changedet_detector_changes, detector.get()));
  CHECK(lends_empty_array(changedet_detector_tracks, detector.get()));
  CHECK(lends_empty_array(changedet_detector_passers, detector.get()));
  CHECK(lends_empty_array(changedet_detector_drain_passers, detector.get()));
  CHECK(lends_empty_array(changedet_detector_marks, detector.get()));

  changedet_coverage coverage;
  const changedet_info* info = nullptr;
  const changedet_box sky{{0, 0, 900}, {1, 1, 901}};
  const double* xyz = nullptr;
  std::size_t count = 0;
  REQUIRE(changedet_detector_coverage(detector.get(), &coverage) == CHANGEDET_OK);
  REQUIRE(changedet_map_points(map.get(), &sky, &xyz, &count) == CHANGEDET_OK);
  REQUIRE(changedet_map_info(map.get(), &info) == CHANGEDET_OK);
  CHECK(count + info->accepted_count + info->ignored_count == 0);
  CHECK(none_is_null(coverage.blocked, xyz, info->accepted, info->ignored, info->ignored_polygons));
}

TEST_CASE("The header's version is the library's") {
  CHECK(changedet_version() == std::to_string(CHANGEDET_VERSION_NUMBER / 10000) + "." +
                                   std::to_string(CHANGEDET_VERSION_NUMBER / 100 % 100) + "." +
                                   std::to_string(CHANGEDET_VERSION_NUMBER % 100));
}

TEST_CASE("Each enum's values have names, and no other number has") {
  const auto check = [](const char* (*name)(std::int32_t), int last, const std::string& expected) {
    CHECK(name(last) == expected);
    for (const int other : {INT32_MIN, -1, last + 1}) CHECK(name(other) == std::string("unknown"));
  };
  check(changedet_status_name, CHANGEDET_INTERNAL, "internal");
  check(changedet_sensor_name, CHANGEDET_CAMERA, "camera");
  check(changedet_kind_name, CHANGEDET_ALTERED, "altered");
  check(changedet_frame_status_name, CHANGEDET_FRAME_UNMAPPED, "unmapped");
  check(changedet_point_state_name, CHANGEDET_POINT_ALTERED, "altered");
  check(changedet_event_kind_name, CHANGEDET_ENDED, "ended");
  check(changedet_end_reason_name, CHANGEDET_MERGED, "merged");
  check(changedet_mark_name, CHANGEDET_NOT_SEEN, "not_seen");
  CHECK(changedet_end_reason_name(CHANGEDET_NOT_ENDED) == std::string("not_ended"));
}

TEST_CASE("Every function takes NULL") {
  CHECK(all_refuse_null(changedet_options_create, changedet_options_set, changedet_options_get,
                        changedet_options_set_history, changedet_options_read_history));
  CHECK(all_refuse_null(changedet_mapper_create, changedet_mapper_add_scan,
                        changedet_mapper_add_photo, changedet_mapper_add_cloud,
                        changedet_mapper_finish));
  CHECK(all_refuse_null(changedet_detector_create, changedet_detector_detect_scan,
                        changedet_detector_detect_photo, changedet_detector_changes,
                        changedet_detector_patch, changedet_detector_history));
  CHECK(all_refuse_null(changedet_map_open, changedet_map_accept, changedet_map_accept_recorded,
                        changedet_map_ignore, changedet_map_undo, changedet_map_forget_visit,
                        changedet_map_merge, changedet_map_info, changedet_map_points,
                        changedet_map_picture, changedet_map_read_patch, changedet_map_covers));
  CHECK(all_refuse_null(changedet_recorder_create, changedet_recorder_add_scan,
                        changedet_recorder_add_photo, changedet_recorder_export_geojson,
                        changedet_recorder_finish));
  changedet_options_free(nullptr);
  changedet_mapper_free(nullptr);
  changedet_detector_free(nullptr);
  changedet_map_free(nullptr);
  changedet_recorder_free(nullptr);
  changedet_result_keep(nullptr);
  changedet_result_release(nullptr);
}
