// What a series of patrols learns to be routine, and what it must never.
#include <algorithm>
#include <set>

#include "changedet/recorder.hpp"
#include "sim/series.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"
#include "support/patrol.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

struct Placed {
  sim::Thing thing;
  double x, y;
};

const Placed kPallet{sim::make_block({1.2F, 1, 0.9F}), 3, 4};
const Placed kVisitor{sim::make_prop(sim::Prop::person), 7, 3.5};
const Placed kDoor{sim::make_block({0.9F, 0.05F, 2}), 10.5, 4.1};
const Placed kContainer{sim::make_block({4, 2, 2.2F}), 1, -5};

Placed car_in_bay(std::uint64_t seed) { return {sim::make_prop(sim::Prop::car, seed), 8, -4.5}; }

/// Patrols of the yard, each of which hands its history on as bytes.
struct Series {
  static sim::Scene yard_with(const std::vector<Placed>& things) {
    sim::Scene scene = yard();
    for (const auto& [thing, x, y] : things) scene.add(thing, x, y);
    return scene;
  }

  static Map map_of(const std::filesystem::path& path, const std::vector<Placed>& things) {
    Mapper mapper(path);
    for (const sim::Sweep& sweep : drive_through(yard_with(things), 100)) mapper.add(sweep.scan());
    return mapper.finish();
  }

  void patrol_with(const std::vector<Placed>& things, const Options& options = {}) {
    Detector detector(map, options, history);
    confirmed.clear();
    for (const sim::Sweep& sweep : drive_through(yard_with(things), seed += 100)) {
      Scan scan = sweep.scan();
      scan.time_s = ++time_s;
      for (const Event& event : detector.detect(scan).events) {
        if (event.kind == EventKind::confirmed) confirmed.push_back(event.change);
      }
    }
    changes = detector.changes();
    history = decode_history(encode_history(detector.history()));
  }

  void come_and_go(const std::vector<Placed>& things, const std::vector<Placed>& staying = {}) {
    std::vector<Placed> all = staying;
    all.insert(all.end(), things.begin(), things.end());
    patrol_with(all);
    patrol_with(staying);
  }

  /// What the entries on that spot are: "routine", "unusual", or "missed" if there is none.
  static std::string verdict_in(const std::vector<Change>& entries, const Placed& placed) {
    const Box spot = Box{{placed.x, placed.y, 0}, {placed.x, placed.y, 2}}.grown(0.15);
    std::string verdict = "missed";
    for (const Change& change : entries) {
      if (change.box.overlaps(spot) && verdict != "unusual")
        verdict = change.routine ? "routine" : "unusual";
    }
    return verdict;
  }
  std::string verdict_on(const Placed& placed) const { return verdict_in(changes, placed); }

  explicit Series(const std::vector<Placed>& mapped = {}) : map(map_of(dir / "map", mapped)) {}

  TempDir dir;
  Map map;
  History history;
  std::vector<Change> changes, confirmed;
  std::uint64_t seed = 100;
  double time_s = 0;
};

TEST_CASE("What has come and gone twice is routine, unless it is a person or has never left") {
  Series series;
  series.come_and_go({kPallet, kVisitor, kDoor, car_in_bay(1)}, {kContainer});
  series.patrol_with({kPallet, kVisitor, kDoor, car_in_bay(2), kContainer});
  CHECK(series.verdict_on(kPallet) == "unusual");
  series.patrol_with({kContainer});
  const History learnt = series.history;

  series.patrol_with({kPallet, kVisitor, kDoor, car_in_bay(3), kContainer});
  for (const Placed& usual : {kPallet, kDoor, car_in_bay(3)})
    CHECK(series.verdict_on(usual) == "routine");
  CHECK(Series::verdict_in(series.confirmed, kPallet) == "routine");
  CHECK(series.verdict_on(kVisitor) == "unusual");
  CHECK(series.verdict_on(kContainer) == "unusual");

  const auto verdict_next = [&](const Placed& odd, std::vector<Placed> others = {},
                                const Options& options = {}) {
    series.history = learnt;
    others.push_back(odd);
    series.patrol_with(others, options);
    return series.verdict_on(odd);
  };
  CHECK(verdict_next({kVisitor.thing, 8, -4}) == "unusual");
  CHECK(verdict_next({kPallet.thing, 8, -4}) == "unusual");
  CHECK(verdict_next({car_in_bay(3).thing, 3, 4}) == "unusual");
  // The person leans on the car's side.
  CHECK(verdict_next({kVisitor.thing, 8, -3.4}, {car_in_bay(3)}) == "unusual");

  // It was last seen two and four patrols ago.
  Options options;
  options.routine_patrols = 4;
  CHECK(verdict_next(kPallet, {}, options) == "routine");
  options.routine_patrols = 3;
  CHECK(verdict_next(kPallet, {}, options) == "unusual");
  options.routine_patrols = 0;
  CHECK(verdict_next(kPallet, {}, options) == "unusual");
  CHECK(series.history.routine.empty());
}

TEST_CASE("What comes and goes beside a container does not make its theft routine") {
  Series series({kContainer});
  const Placed load{sim::make_block({1.6F, 0.8F, 0.9F}), 1, -3.6};
  for (int i = 0; i < 3; ++i) series.come_and_go({load}, {kContainer});
  series.patrol_with({kContainer, load});
  CHECK(series.verdict_on(load) == "routine");
  series.patrol_with({});
  CHECK(series.verdict_on(kContainer) == "unusual");
}

TEST_CASE("A history that is damaged, or of another map, is refused") {
  Series series;
  series.come_and_go({kPallet});
  REQUIRE(series.history.open.empty());
  const Map other = Series::map_of(series.dir / "other", {kDoor});
  CHECK(failure_of([&] { Detector(other, {}, series.history); }).code == ErrorCode::mismatch);

  Bytes bytes = encode_history(series.history);
  bytes[bytes.size() / 2] ^= 1;
  CHECK(failure_of([&] { decode_history(bytes); }).code == ErrorCode::bad_input);
  series.history.routine.pop_back();
  CHECK(failure_of([&] { Detector(series.map, {}, series.history); }).code == ErrorCode::bad_input);
}

TEST_CASE("A month of a car park is quiet from the tenth day, and each intruder leads the list",
          "[.month]") {
  constexpr int kDays = 30;
  sim::ScenarioOptions options;
  options.seed = 1;
  options.before.lidar.ray_share = options.after.lidar.ray_share = 0.5;
  const TempDir dir;
  Mapper mapper(dir / "map");
  const sim::Drive first = sim::make_day(options, 0).drive;
  for (std::size_t i = 0; i < first.size(); ++i) mapper.add(first.sweep(i).scan());
  const Map map = mapper.finish();

  History history;
  int unusual = 0, routine = 0;
  for (int day = 1; day <= kDays; ++day) {
    const sim::DayOfPatrol today = sim::make_day(options, day);
    Detector detector(map, {}, history);
    Recorder recorder(dir / "result", map);
    for (std::size_t i = 0; i < today.drive.size(); ++i) {
      const sim::Sweep sweep = today.drive.sweep(i);
      recorder.add(std::to_string(i), sweep.scan(), detector.detect(sweep.scan()), 0);
    }
    const std::string listing = recorder.finish(detector).text;
    history = read_history(dir / "result");
    if (day < sim::kFirstIntrusion) continue;

    INFO("day " << day << '\n' << listing);
    std::set<std::string> on_intruder;
    for (const MarkedChange& marked : detector.marks()) {
      if (marked.mark != Mark::is_new) continue;
      if (marked.change.routine) {
        ++routine;
      } else if (today.intruder && today.intruder->box.contains(marked.change.box.centre())) {
        on_intruder.insert(std::to_string(marked.change.id));
      } else {
        ++unusual;
      }
    }
    const std::size_t first_row = listing.find('\n') + 1;
    const std::string first_id =
        listing.substr(first_row, listing.find(' ', first_row) - first_row);
    if (today.intruder) CHECK(on_intruder.count(first_id) == 1);
  }
  const int days = kDays - sim::kFirstIntrusion + 1;
  CHECK(unusual <= days);
  CHECK(routine > 5 * days);
  CHECK(history.routine.size() < 20'000);
}

}  // namespace
}  // namespace changedet::test
