// What one patrol hands on in C: its history and its patches, as bytes or in a result folder.
#include <string>

#include "frames.hpp"
#include "refused.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// Drives the later route at a scan a second, and writes its result folder.
Owned<changedet_detector> recorded_drive(const changedet_map* map, const changedet_options* options,
                                         double start_s, const std::filesystem::path& folder) {
  auto detector = detector_in_c(map, options);
  changedet_recorder* made = nullptr;
  REQUIRE(changedet_recorder_create(folder.c_str(), map, 0, 0, &made) == CHANGEDET_OK);
  const Owned<changedet_recorder> recorder(made, changedet_recorder_free);
  int index = 0;
  for (const sim::Sweep& sweep : patrol().after) {
    const PackedScan packed(sweep);
    changedet_scan scan = packed.view();
    scan.timing.has_time = 1;
    scan.timing.time_s = start_s + index;
    const std::string name = std::to_string(index++);
    const changedet_result* result = nullptr;
    REQUIRE(changedet_detector_detect_scan(detector.get(), &scan, &result) == CHANGEDET_OK);
    REQUIRE(changedet_recorder_add_scan(made, name.c_str(), &scan, result) == CHANGEDET_OK);
  }
  REQUIRE(changedet_recorder_finish(made, detector.get()) == CHANGEDET_OK);
  return detector;
}

Span<const changedet_marked> marks_of(changedet_detector* detector) {
  const changedet_marked* marks = nullptr;
  std::size_t count = 0;
  REQUIRE(changedet_detector_marks(detector, &marks, &count) == CHANGEDET_OK);
  REQUIRE(count == 3);
  return {marks, count};
}

}  // namespace

TEST_CASE("A patrol follows the last one, from its bytes or from its folder") {
  const TempDir dir;
  const auto map = map_in_c(dir / "map");
  const auto first = recorded_drive(map.get(), nullptr, 1000, dir / "first");
  changedet_options* made = nullptr;
  REQUIRE(changedet_options_create(&made) == CHANGEDET_OK);
  const Owned<changedet_options> options(made, changedet_options_free);
  SECTION("bytes") {
    const void* data = nullptr;
    std::size_t size = 0;
    REQUIRE(changedet_detector_history(first.get(), &data, &size) == CHANGEDET_OK);
    CHECK(changedet_options_set_history(made, data, size) == CHANGEDET_OK);
    CHECK(changedet_options_set_history(made, data, size - 1) == CHANGEDET_BAD_INPUT);
    CHECK(changedet_options_set_history(made, nullptr, 0) == CHANGEDET_BAD_INPUT);
  }
  SECTION("folder") {
    CHECK(changedet_options_read_history(made, (dir / "first").c_str()) == CHANGEDET_OK);
    CHECK(changedet_options_read_history(made, (dir / "none").c_str()) == CHANGEDET_BAD_INPUT);
  }
  const auto second = recorded_drive(map.get(), made, 2000, dir / "second");
  for (const changedet_marked& marked : marks_of(second.get())) {
    CHECK(marked.mark == CHANGEDET_STILL_THERE);
    CHECK(marked.since_s == Approx(1005).margin(5));
    CHECK(marked.track.last_seen.time_s == Approx(2005).margin(5));
    CHECK(marked.track.path != nullptr);
  }
}

TEST_CASE("A patch says whether both states are normal") {
  const TempDir dir;
  const auto map = map_in_c(dir / "map");
  const std::filesystem::path folder = dir / "result";
  const auto detector = recorded_drive(map.get(), nullptr, 0, folder);
  const auto marks = marks_of(detector.get());
  const std::uint64_t ids[] = {marks[0].track.change.id, marks[1].track.change.id,
                               marks[2].track.change.id};
  changedet_patch patches[2];
  REQUIRE(changedet_detector_patch(detector.get(), ids[0], &patches[0]) == CHANGEDET_OK);
  REQUIRE(changedet_map_read_patch(map.get(), folder.c_str(), ids[1], &patches[1]) == CHANGEDET_OK);
  patches[0].either = 1;
  CHECK(refused(changedet_map_accept(map.get(), patches, 2, nullptr), "must agree"));
  patches[1].either = 1;
  CHECK(changedet_map_accept(map.get(), patches, 2, nullptr) == CHANGEDET_OK);
  CHECK(changedet_map_accept(map.get(), nullptr, 0, nullptr) == CHANGEDET_OK);
  std::int64_t edit_id = 0;
  CHECK(changedet_map_accept_recorded(map.get(), folder.c_str(), &ids[2], 1, &edit_id) ==
        CHANGEDET_OK);

  const changedet_info* info = nullptr;
  REQUIRE(changedet_map_info(map.get(), &info) == CHANGEDET_OK);
  REQUIRE(info->accepted_count == 3);
  CHECK(info->accepted[2].edit_id == edit_id);
  for (int i = 0; i < 3; ++i) {
    CHECK(info->accepted[i].change.id == ids[i]);
    CHECK(info->accepted[i].either == (i < 2 ? 1 : 0));
  }
}
