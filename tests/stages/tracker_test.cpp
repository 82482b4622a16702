#include "changedet/changes/tracker.hpp"

#include "stages/fixtures.hpp"

using namespace changedet;

namespace {

Candidate thing_in(const KeyBox& box, ChangeKind kind = ChangeKind::appeared) {
  std::vector<VoxelSet::Member> members;
  for_each_key(box, [&](const VoxelKey& key) { members.push_back({key, test::kCentred}); });
  Candidate candidate{{kind}, 0.9F};
  (kind == ChangeKind::disappeared ? candidate.voxels.gone : candidate.voxels.present) =
      VoxelSet(members);
  candidate.shown = members.size();
  return candidate;
}

/// In voxels.
Candidate person_at(int x, int y = 0, ChangeKind kind = ChangeKind::appeared) {
  return thing_in({{x, y, 0}, {x + 1, y + 1, 8}}, kind);
}

/// A tracker at 10 Hz, and all that it has said. Rays pass wherever `drive` has no surfel.
struct TrackerLog {
  ChangeTracker tracker{{}};
  SurfelGrid map, drive;
  TileSet tiles;
  std::uint32_t frame = 0;
  std::map<std::uint64_t, std::string> events;

  TrackerLog() { hold_tiles(-3, 3); }

  void hold_tiles(int first_x, int last_x) {
    tiles.clear();
    for_each_key({{first_x, -3, 0}, {last_x, 3, 0}},
                 [&](const TileKey& key) { tiles.insert(key); });
  }

  void show(const std::vector<Candidate>& candidates, int scans = 1) {
    for (int i = 0; i < scans; ++i, ++frame) {
      for (const Event& event : tracker.update(candidates, {map, drive, tiles, 0.2, frame + 1},
                                               {{frame}, 0.1 * frame})) {
        events[event.change.id] += (event.reason ? name_of(*event.reason) : name_of(event.kind));
        events[event.change.id] += ' ';
      }
    }
  }

  std::map<std::uint64_t, Change> standing() const {
    std::map<std::uint64_t, Change> changes;
    tracker.for_each_standing([&](const Track& track) { changes[track.change.id] = track.change; });
    return changes;
  }
};

constexpr int kLongEnough = 50;  // Scans, for any timer to end.

}  // namespace

TEST_CASE("A change begins at once, is confirmed after a second, and ends when rays pass") {
  TrackerLog log;
  log.show({}, 2);
  log.show({person_at(0)}, 10);
  CHECK(log.events[1] == "began ");
  log.show({person_at(0)});
  CHECK(log.events[1] == "began confirmed ");
  CHECK(log.standing().at(1).first_seen.frame == 2);
  CHECK(log.standing().at(1).last_seen.frame == 12);
  log.show({});
  CHECK(log.standing().empty());
  log.show({}, kLongEnough);
  CHECK(log.events == decltype(log.events){{1, "began confirmed left "}});
}

TEST_CASE("Time out of view does not confirm a change") {
  TrackerLog log;
  Candidate hidden = person_at(0);
  hidden.shown = 0;
  log.show({person_at(0)}, 3);
  log.show({hidden}, kLongEnough);
  log.show({person_at(0)}, 3);
  CHECK(log.events[1] == "began ");
}

TEST_CASE("Ids do not follow the order of the candidates, and are not used again") {
  TrackerLog log;
  log.show({person_at(0), person_at(5), person_at(0, 0, ChangeKind::disappeared)});
  log.show({person_at(0, 0, ChangeKind::disappeared), person_at(5), person_at(0)});
  CHECK(log.standing().at(1).kind == ChangeKind::appeared);
  CHECK(log.standing().at(2).box.centre().x == Approx(1.2).margin(0.01));
  CHECK(log.standing().at(3).kind == ChangeKind::disappeared);
  log.show({}, kLongEnough);
  log.show({person_at(0)});
  CHECK(log.standing().count(4) == 1);
}

TEST_CASE("A walker who is hidden for a moment is one passer, and is never confirmed") {
  TrackerLog log;
  for (int step = 0; step <= 25; ++step)
    step == 9 || step == 10 ? log.show({}) : log.show({person_at(2 * step)});
  log.show({}, kLongEnough);
  for (const auto& [id, events] : log.events) CHECK(events == "began left ");
  CHECK(log.tracker.passers().size() == 1);
  const std::vector<Passer> passers = log.tracker.drain_passers();
  REQUIRE(passers.size() == 1);
  CHECK(passers[0].change.box.size().x == Approx(10.4).margin(0.01));
  CHECK(passers[0].path.front().x == Approx(0).margin(0.5));
  CHECK(passers[0].path.back().x == Approx(10).margin(0.5));
  CHECK(log.tracker.passers().empty());
}

TEST_CASE("What is still hit and is no longer a candidate is withdrawn, and is no passer") {
  TrackerLog log;
  test::fill(log.drive, {{0, 0, 0}, {1, 1, 8}});
  log.show({person_at(0)}, 5);
  log.show({}, kLongEnough);
  CHECK(log.events[1] == "began withdrawn ");
  CHECK(log.tracker.passers().empty());
}

TEST_CASE("An unsure candidate begins no change, and keeps one going") {
  TrackerLog log;
  Candidate unsure = person_at(0);
  unsure.confidence = 0.2F;
  log.show({unsure}, 3);
  CHECK(log.events.empty());
  log.show({person_at(0)});
  log.show({unsure}, kLongEnough);
  CHECK(log.events[1] == "began ");
}

TEST_CASE("Two halves that turn out to be one thing merge, and a person in its box does not") {
  TrackerLog log;
  const Candidate along = thing_in({{0, 0, 0}, {40, 0, 9}}),
                  across = thing_in({{40, 5, 0}, {40, 30, 9}});
  log.show({along, across, person_at(25, 15)});
  Candidate fence = along;
  fence.absorb(across);
  log.show({person_at(25, 15), fence});
  CHECK(log.events == decltype(log.events){{1, "began "}, {2, "began merged "}, {3, "began "}});
}

TEST_CASE("A person who has stood against a lorry keeps their entry when one cut joins the two") {
  TrackerLog log;
  const Candidate lorry = thing_in({{0, 0, 0}, {40, 0, 15}});
  log.show({lorry, person_at(20, 1)}, 4);
  Candidate both = lorry;
  both.absorb(person_at(20, 1));
  log.show({both}, 2);
  CHECK(log.events == decltype(log.events){{1, "began "}, {2, "began "}});
  CHECK(log.standing().at(1).box.size().y == Approx(0.2));
}

TEST_CASE("Far off, the columns of a wall merge, and a person who stands before it does not") {
  const auto column_at = [](int x, int y) {
    Candidate column = thing_in({{x, y, 0}, {x, y, 0}});
    for (const int z : {2, 4, 6}) column.absorb(thing_in({{x, y, z}, {x, y, z}}));
    return column;
  };
  Candidate wall = column_at(0, 0);
  for (const int x : {2, 4, 6, 8}) wall.absorb(column_at(x, 0));
  TrackerLog log;
  log.show({wall, column_at(12, 0), column_at(2, 3)});
  for (const Candidate& more : {column_at(10, 0), column_at(12, 0), column_at(2, 3)})
    wall.absorb(more);
  log.show({wall}, 2);
  CHECK(log.events == decltype(log.events){{1, "began "}, {2, "began merged "}, {3, "began "}});
  CHECK(log.standing().at(1).box.size().y == Approx(0.2));
}

TEST_CASE("An entry that began as a person and a strip of wall gives the strip back") {
  TrackerLog log;
  Candidate mixed = person_at(20, 2), all = thing_in({{0, 0, 0}, {40, 0, 8}});
  mixed.absorb(thing_in({{19, 0, 0}, {22, 0, 8}}));
  all.absorb(mixed);
  log.show({thing_in({{0, 0, 0}, {15, 0, 8}}), mixed});
  log.show({all});
  CHECK(log.standing().at(2).box.size().x == Approx(0.4));
  CHECK(log.standing().at(2).box.size().y == Approx(0.4));
}

TEST_CASE("An escort is a passer, and a change again once they stand in the world") {
  TrackerLog log;
  for (int step = 0; step < 20; ++step) {
    Candidate follower = person_at(2 * step);
    follower.carried = step < 3 ? 0 : follower.voxels.size();
    log.show({follower});
  }
  CHECK(log.standing().empty());
  REQUIRE(log.tracker.passers().size() == 1);
  CHECK(log.tracker.passers()[0].change.box.size().x == Approx(8).margin(0.01));
  log.show({person_at(38)}, 11);
  CHECK(log.events == decltype(log.events){{1, "began left "}, {2, "began confirmed "}});
}

TEST_CASE("What is left of a walker between the beams ends, and a thin or hidden thing does not") {
  const auto events_after = [](const KeyBox& rest, RayCounts counts) {
    TrackerLog log;
    log.show({person_at(0)}, 2);
    for_each_key(rest, [&](const VoxelKey& key) { log.drive.at(key).own = counts; });
    SurfelGroup surfels;
    log.drive.for_each_in(rest, [&](const Surfel& surfel) { surfels.push_back(&surfel); });
    Candidate unseen = Candidate::of(ChangeKind::appeared, surfels, log.frame);
    unseen.confidence = 0.9F;
    log.show({unseen}, kLongEnough);
    return log.events;
  };
  using Events = std::map<std::uint64_t, std::string>;
  const KeyBox column{{0, 0, 0}, {0, 0, 8}}, whole{{0, 0, 0}, {1, 1, 8}};
  const RayCounts bracketed{2, 0, 12, 0}, hidden{2, 0, 0, 0};
  CHECK(events_after(column, bracketed) == Events{{1, "began left "}});
  CHECK(events_after(column, hidden) == Events{{1, "began "}});
  CHECK(events_after(whole, bracketed) == Events{{1, "began "}});
}

TEST_CASE("A person stays apart from a long change whose far end has been unloaded") {
  TrackerLog log;
  const Candidate person = person_at(kTileSide + 4);
  log.show({thing_in({{0, 4, 0}, {kTileSide + 2, 4, 2}}), person}, 2);
  log.hold_tiles(1, 3);
  Candidate joined = thing_in({{kTileSide, 4, 0}, {kTileSide + 2, 4, 2}});
  joined.absorb(person);
  log.show({joined});
  REQUIRE(log.standing().size() == 2);
  CHECK(log.standing().at(1).box.size().x == Approx(0.2 * (kTileSide + 3)));
  CHECK(log.standing().at(2).box.size().x == Approx(0.4));
}

TEST_CASE("A barrier keeps its length and its id while its tiles load and unload") {
  TrackerLog log;
  for (int tile = 0; tile < 12; ++tile) {
    log.hold_tiles(tile - 1, tile + 1);
    log.show({thing_in(
        {{std::max(tile - 1, 0) * kTileSide, 0, 0}, {(tile + 1) * kTileSide - 1, 0, 3}})});
  }
  log.hold_tiles(30, 32);
  log.show({}, kLongEnough);
  REQUIRE(log.events.size() == 1);
  CHECK(log.standing().at(1).box.size().x == Approx(12 * kTileSide * 0.2).margin(0.01));
  log.hold_tiles(4, 6);
  log.show({thing_in({{4 * kTileSide, 0, 0}, {7 * kTileSide - 1, 0, 3}})});
  CHECK(log.events.size() == 1);
  CHECK(log.standing().at(1).box.size().x == Approx(12 * kTileSide * 0.2).margin(0.01));
}
