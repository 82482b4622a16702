// A map and a result folder that version 0.2.0 wrote, which every later version must read. Never
// write them again. They are of the drives of support/patrol.hpp, mapped out to 14 m. The crate was
// accepted, and the result, less its labels and report, has the person and the car.
#include <algorithm>

#include "changedet/recorder.hpp"
#include "support/catch.hpp"
#include "support/patrol.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

struct Format2Files {
  static constexpr std::uint64_t kCarId = 1, kPersonId = 2;

  Format2Files() {
    const std::filesystem::path fixtures = CHANGEDET_FIXTURES;
    std::filesystem::copy(fixtures / "format2.cdmap", map_path);
    std::filesystem::copy(fixtures / "format2-result", result,
                          std::filesystem::copy_options::recursive);
  }

  Detector drive(const History& since = {}, Recorder* recorder = nullptr) const {
    Detector detector(Map::open(map_path), {}, since);
    int frame = 0;
    for (const sim::Sweep& sweep : patrol().after) {
      const ScanResult& seen = detector.detect(sweep.scan());
      CHECK(seen.status == FrameStatus::ok);
      if (recorder != nullptr) recorder->add(std::to_string(frame++), sweep.scan(), seen, 0);
    }
    return detector;
  }

  static void check_both_are_still_there(const std::vector<MarkedChange>& marks) {
    REQUIRE(marks.size() == 2);
    const Change &car = marks[0].change, &person = marks[1].change;
    CHECK((marks[0].mark == Mark::still_there && marks[1].mark == Mark::still_there));
    CHECK((car.id == kCarId && car.kind == ChangeKind::disappeared));
    CHECK((person.id == kPersonId && person.kind == ChangeKind::appeared));
    CHECK(patrol().car.contains(car.box.centre()));
    CHECK(patrol().person.contains(person.box.centre()));
  }

  const TempDir dir;
  const std::filesystem::path map_path = dir / "site.cdmap", result = dir / "result";
};

TEST_CASE_METHOD(Format2Files, "A lidar map in format 2 opens with its edit, and shows changes") {
  const MapInfo info = Map::open(map_path).info();
  CHECK(info.format == 2);
  REQUIRE(info.accepted.size() == 1);
  CHECK(info.accepted[0].change.box.overlaps(patrol().crate));

  const std::vector<Change> changes = drive().changes();
  CHECK(changes.size() == 2);
  for (const Box& truth : {patrol().car, patrol().person}) {
    CHECK(std::any_of(changes.begin(), changes.end(),
                      [&](const Change& change) { return truth.contains(change.box.centre()); }));
  }
}

TEST_CASE_METHOD(Format2Files, "A result in format 2 hands on its ids, and can be written over") {
  Recorder recorder(result, Map::open(map_path));
  const Detector detector = drive(read_history(result), &recorder);
  check_both_are_still_there(detector.marks());
  recorder.finish(detector);
  CHECK(std::filesystem::exists(result / "events.jsonl"));
  check_both_are_still_there(drive(read_history(result)).marks());
}

TEST_CASE_METHOD(Format2Files, "Patches in format 2 have footprints, seen again or not") {
  const History since = read_history(result);
  const auto marks = GENERATE(false, true) ? drive(since).marks()
                                           : Detector(Map::open(map_path), {}, since).marks();
  REQUIRE(marks.size() == 2);
  CHECK(Polygon{{marks[0].change.footprint}}.contains(patrol().car.centre()));
  CHECK(Polygon{{marks[1].change.footprint}}.contains(patrol().person.centre()));
}

TEST_CASE_METHOD(Format2Files, "Accepting patches in format 2 silences and resolves them") {
  Map::open(map_path).accept(read_patches(result, {kCarId, kPersonId}));
  const Detector detector = drive(read_history(result));
  CHECK(detector.changes().empty());
  const std::vector<MarkedChange> marks = detector.marks();
  REQUIRE(marks.size() == 2);
  CHECK((marks[0].mark == Mark::resolved && marks[1].mark == Mark::resolved));
}

}  // namespace
}  // namespace changedet::test
