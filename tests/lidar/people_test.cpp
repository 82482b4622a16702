// Nobody in plain view is dropped, over seeded draws of sites, changes and patrol histories.
//
//   CHANGEDET_DRAWS=500 test_lidar_drives [people]
#include <cstdlib>
#include <map>

#include "changedet/core/random.hpp"
#include "lidar/patrols.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

constexpr int kEnoughReturns = 200;

class PeopleDraw {
 public:
  Options options;
  sim::Drive mapping, earlier, today;
  std::vector<sim::ThingId> people;
  std::vector<Box> vacated;  ///< Where lorries stood in the map.
  Pose map_from_scene;
  int history;  ///< 0 for no earlier patrol, 1 for one, and 2 for one that was all accepted.

  explicit PeopleDraw(std::uint64_t seed) : random_(seed), length_m_(between(16, 90)) {
    options.lidar.voxel_size_m = std::array{0.1, 0.15, 0.2, 0.2, 0.25}[random_.below(5)];
    options.lidar.max_range_m = between(20, 40);
    map_from_scene = Pose::from_yaw(between(-kPi, kPi), {between(-99, 99), between(-99, 99), 0});
    history = static_cast<int>(random_.below(3));
    mapping.lidar = {sim::ScanPattern::spinning, 32, 400, -25, 15, between(0.8, 1.8)};
    mapping.reported_from_world = map_from_scene;
    build_street(mapping.scene);
    earlier = today = mapping;
    add_large_changes();
    add_people();
    for (sim::Drive* drive : {&mapping, &earlier, &today}) {
      drive->seed = random_.below(1 << 30);
      drive->route = sim::straight_route(drive->scene, between(-5, -4), length_m_,
                                         between(1.5, 2.5), between(-0.2, 0.2));
    }
  }

 private:
  double between(double low, double high) { return random_.uniform(low, high); }

  void build_street(sim::Scene& scene) {
    for (const double side : {-1, 1}) {
      for (double x = -25; x < length_m_ + 25;) {
        const Vec3d size{between(5, 11), 6, between(4, 9)};
        scene.add(sim::make_block(size.cast<float>()), x + size.x / 2, side * between(13, 16));
        scene.add(sim::make_block({0.25F, 0.25F, 4}), x, side * between(8, 9));
        x += size.x + between(1, 4);
      }
    }
  }

  /// A lorry on the left comes, leaves, or was there only on the earlier patrol. A fence of any
  /// length comes on the right.
  void add_large_changes() {
    const Vec3f size = Vec3d{between(4.5, 14), between(1.8, 2.5), between(1.5, 3.5)}.cast<float>();
    lorry_at_ = {between(size.x / 2, length_m_ - size.x / 2), between(3.5, 5.5), 0};
    const auto park = [&](sim::Drive& drive) {
      return drive.scene.bounds(drive.scene.add(sim::make_block(size), lorry_at_.x, lorry_at_.y));
    };
    const std::uint64_t days = random_.below(4);
    if (days == 0) vacated.push_back(park(mapping));
    if (days == 1 || days == 2) park(today);
    if (days == 2 || days == 3) park(earlier);

    const auto fence = sim::make_block(Vec3d{between(6, 80), 0.2, between(0.8, 2)}.cast<float>());
    const double x = between(0, length_m_), y = between(-6, -4);
    today.scene.add(fence, x, y);
    if (random_.below(2) == 0) earlier.scene.add(fence, x, y);
  }

  /// Half of them stand around the lorry's place. All are clear of the robot and of each other.
  void add_people() {
    for (int tried = 0; tried < 12 && people.size() < 5; ++tried) {
      const bool by_lorry = tried % 2 == 0;
      const double x = by_lorry ? lorry_at_.x + between(-5, 5) : between(0, length_m_),
                   y = by_lorry ? between(1, 6) : between(-6, 6);
      const auto is_near = [&](sim::ThingId other) {
        const Vec3d at = today.scene.bounds(other).centre();
        return std::hypot(at.x - x, at.y - y) < 1.5;
      };
      if (std::abs(y) < 0.9 || !today.scene.is_clear(x, y, 0.4) ||
          std::any_of(people.begin(), people.end(), is_near))
        continue;
      people.push_back(today.scene.add(sim::make_prop(sim::Prop::person, random_.below(1000)), x, y,
                                       between(-kPi, kPi)));
    }
  }

  Random random_;
  double length_m_;
  Vec3d lorry_at_;
};

std::map<sim::ThingId, int> returns_within(const Recording& sweeps, double range_m) {
  std::map<sim::ThingId, int> returns;
  for (const sim::Sweep& sweep : sweeps) {
    for (const sim::Return& point : sweep.points)
      returns[point.thing] += static_cast<int>(norm(point.position) < range_m);
  }
  return returns;
}

/// Those who gave enough returns, on a spot that the map knows: its drive would have seen them
/// there, or they stand within a lorry that has left.
std::vector<Box> people_in_view(const PeopleDraw& draw, const Recording& today) {
  const double range_m = draw.options.lidar.max_range_m;
  sim::Drive first = draw.mapping;
  std::map<sim::ThingId, sim::ThingId> stand_ins;
  for (const sim::ThingId person : draw.people) {
    const Vec3d at = draw.today.scene.bounds(person).centre();
    const sim::Thing& thing = draw.today.scene.things().at(person).thing;
    stand_ins[person] = first.scene.add(thing, at.x, at.y);
  }
  auto shown = returns_within(today, range_m), mapped = returns_within(record(first), range_m);
  std::vector<Box> boxes;
  for (const sim::ThingId person : draw.people) {
    const Box box = draw.today.scene.bounds(person);
    const auto holds = [&](const Box& lorry) { return lorry.contains(box.centre()); };
    if (shown[person] >= kEnoughReturns &&
        (mapped[stand_ins[person]] >= kEnoughReturns ||
         std::any_of(draw.vacated.begin(), draw.vacated.end(), holds)))
      boxes.push_back(box);
  }
  return boxes;
}

bool is_own_entry(const Change& change, const Box& person, const Pose& map_from_scene) {
  const Vec3d size = change.box.size();
  return change.kind != ChangeKind::disappeared && std::max({size.x, size.y, size.z}) < 2.5 &&
         person.grown(0.2).contains(map_from_scene.inverse() * change.box.centre());
}

/// Returns how many people were checked.
std::size_t check_draw(std::uint64_t seed) {
  const PeopleDraw draw(seed);
  RecordedMap site(record(draw.mapping), draw.options);
  History history;
  if (draw.history > 0) {
    Detector earlier(site.map, draw.options);
    for (const sim::Sweep& sweep : record(draw.earlier)) earlier.detect(sweep.scan());
    history = earlier.history();
    if (draw.history == 2) site.map.accept(history.open);
  }
  const Recording today = record(draw.today);
  const std::vector<Box> people = people_in_view(draw, today);

  Detector detector(site.map, draw.options, history);
  std::map<std::uint64_t, Change> by_events;
  std::string dropped;
  for (const sim::Sweep& sweep : today) {
    const std::vector<Event>& events = detector.detect(sweep.scan()).events;
    const std::vector<Change> changes = detector.changes();
    for (const Event& event : events) {
      if (event.kind == EventKind::began) by_events[event.change.id] = event.change;
      if (event.kind != EventKind::ended) continue;
      by_events.erase(event.change.id);
      // Two parts of a person may merge, as long as they keep an entry.
      for (std::size_t i = 0; i < people.size(); ++i) {
        const auto is_theirs = [&](const Change& change) {
          return is_own_entry(change, people[i], draw.map_from_scene);
        };
        if (is_theirs(event.change) && std::none_of(changes.begin(), changes.end(), is_theirs)) {
          const double range_m =
              norm(event.change.box.centre() - sweep.world_from_sensor.translation);
          dropped += std::string(name_of(event.reason.value())) + " from " +
                     std::to_string(range_m) + " m: " + listed({event.change});
        }
      }
    }
    REQUIRE(std::equal(changes.begin(), changes.end(), by_events.begin(), by_events.end(),
                       [](const Change& a, const auto& b) { return a.id == b.first; }));
  }
  INFO("draw " << seed << ", voxel " << draw.options.lidar.voxel_size_m << ", history "
               << draw.history);
  CHECK_THAT(dropped, Catch::Matchers::Equals(""));
  const std::vector<MarkedChange> marks = detector.marks();
  for (const Box& person : people) {
    std::vector<Change> around;
    for (const Change& change : detector.changes()) {
      if (change.box.grown(0.5).contains(draw.map_from_scene * person.centre()))
        around.push_back(change);
    }
    INFO("a person at " << person.centre().x << ", " << person.centre().y << "\n"
                        << listed(around));
    CHECK(std::any_of(marks.begin(), marks.end(), [&](const MarkedChange& marked) {
      return marked.mark == Mark::is_new &&
             is_own_entry(marked.change, person, draw.map_from_scene);
    }));
  }
  return people.size();
}

}  // namespace

TEST_CASE("Everyone in plain view has a new entry of their own, and keeps it", "[.people]") {
  const char* asked = std::getenv("CHANGEDET_DRAWS");       // NOLINT(concurrency-mt-unsafe)
  const char* first = std::getenv("CHANGEDET_FIRST_DRAW");  // NOLINT(concurrency-mt-unsafe)
  const std::uint64_t draws = asked != nullptr ? std::stoul(asked) : 10;
  const std::uint64_t begin = first != nullptr ? std::stoul(first) : 0;
  std::size_t people = 0;
  for (std::uint64_t seed = begin; seed < begin + draws; ++seed) people += check_draw(seed);
  WARN(people << " people in " << draws << " draws");
  CHECK(people >= draws);
}
