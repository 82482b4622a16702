#include "changedet/objects/tracker.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;

namespace {

Finding person_at(double x, double y = 0, ChangeKind kind = ChangeKind::appeared) {
  Finding finding;
  finding.kind = kind;
  finding.confidence = 0.9F;
  finding.box = {{x - 0.3, y - 0.3, 0}, {x + 0.3, y + 0.3, 1.8}};
  finding.shown = 30;
  return finding;
}

/// A tracker, and all that it has said.
struct TrackerLog {
  ChangeTracker tracker{0.2, {}};
  bool is_near = true, rays_pass = true;
  std::uint64_t frame = 0;
  std::map<std::uint64_t, std::string> events;

  void show(const std::vector<Finding>& findings, int scans = 1) {
    const TrackerQueries queries{[this](const Box&) { return is_near; },
                                 [this](const Finding&) { return rays_pass; }};
    for (int i = 0; i < scans; ++i) {
      for (const Event& event : tracker.update(findings, {frame++}, queries)) {
        events[event.change.id] += std::string(name_of(event.kind)) + ' ';
      }
    }
  }

  std::map<std::uint64_t, Change> standing() const {
    std::map<std::uint64_t, Change> changes;
    tracker.for_each_standing([&](const Track& track) { changes[track.change.id] = track.change; });
    return changes;
  }
};

constexpr int kLongEnough = 50;  // Scans, for any grace to end.

}  // namespace

TEST_CASE("A change begins at once, and is confirmed and ended once each, under one id") {
  TrackerLog log;
  log.show({}, 2);
  log.show({person_at(0)});
  CHECK(log.events[1] == "began ");
  log.show({person_at(0)}, 9);
  CHECK(log.standing().at(1).first_seen.frame == 2);
  CHECK(log.standing().at(1).last_seen.frame == 11);
  log.show({});
  CHECK(log.standing().empty());
  log.show({}, kLongEnough);
  CHECK(log.events[1] == "began confirmed ended ");
  CHECK(log.events.size() == 1);
}

TEST_CASE("Ids do not follow the order of the findings, and are not used again") {
  TrackerLog log;
  log.show({person_at(0), person_at(1), person_at(0, 0, ChangeKind::disappeared)});
  log.show({person_at(0, 0, ChangeKind::disappeared), person_at(1), person_at(0)});
  CHECK(log.standing().at(1).kind == ChangeKind::appeared);
  CHECK(log.standing().at(2).box.centre().x == Approx(1));
  CHECK(log.standing().at(3).kind == ChangeKind::disappeared);
  log.show({}, kLongEnough);
  log.show({person_at(0)});
  CHECK(log.standing().count(4) == 1);
}

TEST_CASE("A walker who is hidden for a moment is one passer, with its path") {
  TrackerLog log;
  for (int step = 0; step <= 20; ++step) {
    step == 9 || step == 10 ? log.show({}) : log.show({person_at(0.5 * step)});
  }
  log.show({}, kLongEnough);
  CHECK(log.events.size() == 1);
  CHECK(log.tracker.passers().size() == 1);
  const std::vector<Passer> passers = log.tracker.drain_passers();
  REQUIRE(passers.size() == 1);
  CHECK(passers[0].change.id == 1);
  CHECK(passers[0].change.box.size().x == Approx(10.6));
  CHECK(passers[0].path.front().x == Approx(0).margin(0.5));
  CHECK(passers[0].path.back().x == Approx(10).margin(0.5));
  CHECK(log.tracker.passers().empty());
}

TEST_CASE("What was only taken back is no passer") {
  TrackerLog log;
  log.rays_pass = false;
  log.show({person_at(0)}, 5);
  log.show({}, kLongEnough);
  CHECK(log.tracker.passers().empty());
}

TEST_CASE("Two people who part get an id each, and keep it") {
  TrackerLog log;
  Finding pair = person_at(0, 0.3);
  pair.absorb(person_at(0, -0.3));
  log.show({pair}, 4);
  log.show({person_at(0, 0.6), person_at(0, -0.6)});
  const bool first_went_left = log.standing().at(1).box.centre().y > 0;
  for (int step = 2; step <= 10; ++step)
    log.show({person_at(0, -0.4 * step), person_at(0, 0.4 * step)});
  REQUIRE(log.events.size() == 2);
  CHECK(log.standing().at(1).box.centre().y == Approx(first_went_left ? 4 : -4));
  CHECK(log.standing().at(2).box.centre().y == Approx(first_went_left ? -4 : 4));
}

TEST_CASE("A change stands while the robot is away, and is the same one on its return") {
  TrackerLog log;
  log.show({person_at(0)}, 5);
  log.is_near = false;
  log.show({}, kLongEnough);
  CHECK(log.standing().count(1) == 1);
  log.is_near = true;
  log.show({person_at(0)});
  CHECK(log.standing().size() == 1);
  CHECK(log.events[1] == "began confirmed ");
}
