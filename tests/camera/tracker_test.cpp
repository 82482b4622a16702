// What stands, what passes, and the events on the way, from made-up detections.
#include "camera/changes/tracker.hpp"

#include <numeric>

#include "changedet/core/random.hpp"
#include "support/catch.hpp"

namespace changedet::camera {
namespace {

struct Watch {
  explicit Watch(int min_photos = 1) : tracker(ids, min_photos) {}

  /// Things are a tenth of the photo wide, with their left sides at `lefts`.
  std::vector<Event> see(const std::vector<float>& lefts, double robot_m = 0, PlaceId place = 0) {
    std::vector<Detection> detections;
    detections.reserve(lefts.size());
    for (const float x : lefts) {
      std::vector<std::uint32_t> pixels(100);
      std::iota(pixels.begin(), pixels.end(), static_cast<std::uint32_t>(1000 * x));
      detections.push_back({{{x, 0.4F, 0}, {x + 0.1F, 0.8F, 0}}, 0.9F, {}, std::move(pixels)});
    }
    const PhotoSize size{1000, 500};
    std::vector<PlaceRecord> places{{place, size, {}}};
    if (places_adjoin && place > 0) places.push_back({place - 1, size, {}});
    const Sighting when{frame, 100.0 + static_cast<double>(frame)};
    const double watched_s = period_s * static_cast<double>(frame++);
    return tracker
        .update(detections, {when,
                             size,
                             places,
                             {Pose::from_translation({robot_m, 0, 0}), {}},
                             kWholePhoto,
                             [] { return Bytes{1}; },
                             watched_s})
        .events;
  }

  std::vector<EventKind> kinds_seeing(const std::vector<float>& lefts, int photos) {
    std::vector<EventKind> kinds;
    for (int i = 0; i < photos; ++i) {
      for (const Event& event : see(lefts)) kinds.push_back(event.kind);
    }
    return kinds;
  }

  ChangeIds ids;
  ImageTracker tracker;
  std::uint64_t frame = 0;
  double period_s = 1;
  bool places_adjoin = false;
};

}  // namespace

TEST_CASE_METHOD(Watch, "a thing begins, is confirmed and ends, each once") {
  CHECK(kinds_seeing({}, 2).empty());
  CHECK(kinds_seeing({0.3F}, 4) == std::vector{EventKind::began, EventKind::confirmed});
  const Change change = tracker.changes().at(0);
  CHECK((change.first_seen.frame == 2 && change.first_seen.time_s == 102.0));
  CHECK((change.last_seen.frame == 5 && change.last_seen.time_s == 105.0));
  CHECK(kinds_seeing({}, 9) == std::vector{EventKind::ended});
  CHECK(tracker.changes().empty());
  CHECK(tracker.passers().size() == 1);
  CHECK(tracker.drain_passers().at(0).change.id == change.id);
  CHECK(tracker.passers().empty());
}

TEST_CASE_METHOD(Watch, "a walker is one passer, whose path is bounded and runs from end to end") {
  const int steps = GENERATE(10, 64, 65, 66, 129, 1000);
  period_s = 3.0 / steps;
  for (int i = 0; i < steps; ++i)
    see({0.9F * static_cast<float>(i) / static_cast<float>(steps - 1)});
  see({});
  CHECK(tracker.changes().empty());
  REQUIRE(tracker.passers().size() == 1);
  const auto [change, path] = tracker.passers()[0];
  CHECK((change.box.min.x == 0 && change.box.max.x == 1000));
  CHECK((path.front().x == 50 && path.back().x == 950 && path.size() <= 64));
  for (std::size_t i = 1; i < path.size(); ++i)
    CHECK(path[i].x - path[i - 1].x == Approx(50.1).margin(50));
}

TEST_CASE_METHOD(Watch, "a thing is confirmed once photos have shown it standing for a second") {
  period_s = 0.1;
  for (int i = 0; i < 60; ++i) CHECK(see({0.01F * static_cast<float>(i)}).size() == (i == 0));
  CHECK(kinds_seeing({0.64F}, 6).empty());
  CHECK(kinds_seeing({}, 3).empty());
  CHECK(kinds_seeing({0.64F}, 4).empty());
  CHECK(kinds_seeing({0.64F}, 1) == std::vector{EventKind::confirmed});
}

TEST_CASE_METHOD(Watch, "one photo of each place confirms nothing, and a second of one does") {
  places_adjoin = true;
  for (PlaceId place = 0; place < 5; ++place) {
    CHECK(see({0.3F}, 2.0 * static_cast<double>(place), place).size() == (place == 0));
  }
  CHECK(see({0.3F}, 8.5, 4).at(0).kind == EventKind::confirmed);
}

TEST_CASE("following a camera's events gives its changes after every photo") {
  std::size_t all_ended = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Watch watch;
    watch.places_adjoin = seed % 2 == 0;
    std::set<std::uint64_t> open, confirmed, ended;
    double robot_m = 0;
    for (int photo = 0; photo < 400; ++photo) {
      if (photo / 50 % 2 == 1) robot_m = std::fmod(robot_m + 0.15, 4);
      std::vector<float> lefts;
      if (random.below(3) == 0) lefts.push_back(0.45F);
      if (random.below(5) != 0) lefts.push_back(0.06F * static_cast<float>(photo % 16));
      bool is_in_order = true;
      for (const auto& [kind, change, reason] :
           watch.see(lefts, robot_m, static_cast<PlaceId>(robot_m))) {
        const std::uint64_t id = change.id;
        is_in_order &= reason.has_value() == (kind == EventKind::ended) && ended.count(id) == 0;
        if (kind == EventKind::began) is_in_order &= open.insert(id).second;
        if (kind == EventKind::confirmed)
          is_in_order &= open.count(id) && confirmed.insert(id).second;
        if (kind == EventKind::ended) is_in_order &= open.erase(id) && ended.insert(id).second;
      }
      std::set<std::uint64_t> listed;
      for (const Change& change : watch.tracker.changes()) listed.insert(change.id);
      CAPTURE(seed, photo);
      REQUIRE((is_in_order && open == listed));
    }
    all_ended += ended.size();
  }
  CHECK(all_ended > 100);
}

TEST_CASE_METHOD(Watch, "two who part are two passers, beside a thing that stays") {
  see({0.0F, 0.6F});
  for (const float apart : {0.05F, 0.1F, 0.15F, 0.2F, 0.25F})
    see({0.0F, 0.6F - apart, 0.6F + apart});
  kinds_seeing({0.0F}, 5);
  CHECK(tracker.changes().size() == 1);
  CHECK(tracker.drain_passers().size() == 2);
}

TEST_CASE_METHOD(Watch,
                 "a thing that the robot drives past stands until a later pass finds it gone") {
  const bool gone = GENERATE(false, true);
  const auto drive = [&](bool there) {
    for (int i = 0; i < 30; ++i) {
      see(there && i >= 8 && i < 20 ? std::vector{0.5F} : std::vector<float>{}, 0.05 * i);
    }
    for (int i = 0; i < 10; ++i) see({}, 50, 1);
  };
  drive(true);
  REQUIRE(tracker.changes().size() == 1);
  drive(!gone);
  CHECK(tracker.changes().size() == (gone ? 0 : 1));
  CHECK(tracker.drain_passers().size() == (gone ? 1 : 0));
}

TEST_CASE("from a still camera, min_photos counts recent photos on the same pixels") {
  const auto changes_after = [](const std::vector<std::vector<float>>& photos, double step_m = 0) {
    Watch watch(3);
    for (const auto& lefts : photos) watch.see(lefts, step_m * static_cast<double>(watch.frame));
    return watch.tracker.changes().size();
  };
  CHECK(changes_after({{0.3F}, {0.34F}, {0.38F}}) == 1);    // A walker.
  CHECK(changes_after({{0.3F}, {}, {0.3F}, {0.3F}}) == 1);  // One photo missed it.
  CHECK(changes_after({{0.3F}, {}, {}, {0.3F}, {}, {}, {0.3F}}) == 0);
  CHECK(changes_after({{0.3F}, {0.39F}, {0.3F}}) == 0);        // Streaks of rain, side by side.
  CHECK(changes_after({{0.3F}, {0.39F}, {0.48F}}, 0.5) == 1);  // Parallax.
}

TEST_CASE_METHOD(Watch, "a thing keeps its id when another turns up beside it") {
  see({0.3F});
  const std::vector<Event> events = see({0.38F, 0.3F});
  CHECK((events.at(0).change.id == 2 && events.at(0).change.box.min.x == 380));
}

TEST_CASE_METHOD(Watch, "a change on an earlier patrol's spot keeps its id") {
  see({0.3F});
  const AcceptedEvidence earlier{tracker.changes().at(0), tracker.evidence(1)};
  Watch later;
  later.ids = {
      7, [&](const Change&, const ChangeIds::IsSame& is_same) { return is_same(earlier) ? 1 : 0; }};
  CHECK(later.see({0.7F}).at(0).change.id == 8);
  CHECK(later.see({0.31F}, 50, 1).at(0).change.id == 9);
  CHECK(later.see({0.31F}).at(0).change.id == 1);
}

}  // namespace changedet::camera
