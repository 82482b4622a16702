#include "lidar/yard.hpp"
#include "support/catch.hpp"

using namespace changedet;
using namespace changedet::test;
using sim::Prop;

namespace {

const MappedSite& empty_yard() {
  static const MappedSite site(yard_drive());
  return site;
}

}  // namespace

TEST_CASE("An unchanged site gives no changes, in wind and rain too") {
  sim::Drive drive = later(yard_drive());
  drive.weather = GENERATE(sim::Weather{}, sim::Weather{0.15, 0.01, 0});
  const Outcome outcome = empty_yard().detect(drive);
  CHECK(outcome.frames_with(FrameStatus::ok) == drive.size());
  CHECK_THAT(listed(outcome.changes), Catch::Matchers::Equals(""));
}

TEST_CASE("What came and what left are found and labelled, from two metres off") {
  sim::Drive before = yard_drive();
  const sim::ThingId crate = before.scene.add(sim::make_prop(Prop::crate), 4, -5);
  sim::Drive after = later(before);
  after.scene.remove(crate);
  const sim::ThingId person = after.scene.add(sim::make_prop(Prop::person), 6, 5);
  after.reported_from_world = Pose::from_yaw(radians(3), {1.6, -1.2, 0.2});

  const Outcome outcome = MappedSite(before).detect(after);
  REQUIRE(outcome.changes.size() == 2);
  CHECK(outcome.kinds_in(before.scene.bounds(crate)) == just(ChangeKind::disappeared));
  CHECK(outcome.kinds_in(after.scene.bounds(person)) == just(ChangeKind::appeared));
  CHECK(norm(outcome.frames[0].map_from_sensor.translation -
             (after.route[0] * after.lidar.vehicle_from_sensor()).translation) < 0.05);

  const sim::Sweep first = after.sweep(0);
  double on_person = 0, found = 0, wrong = 0;
  for (std::size_t i = 0; i < first.points.size(); ++i) {
    on_person += first.points[i].thing == person;
    (first.points[i].thing == person ? found : wrong) += outcome.frames[0].labels[i].changed();
  }
  CHECK(found > 0.9 * on_person);
  CHECK(wrong < 0.1 * on_person);
}

TEST_CASE("A barrier at head height is found, with nothing holding it up") {
  sim::Drive drive = later(yard_drive());
  const sim::ThingId barrier = drive.scene.add(sim::make_block({0.12F, 4, 0.15F}, 1.6F), 10, 0);
  CHECK(empty_yard().detect(drive).kinds_in(drive.scene.bounds(barrier)) ==
        just(ChangeKind::appeared));
}

TEST_CASE("A person where a barrel or a bush stood is one alteration") {
  sim::Drive before = yard_drive();
  const sim::ThingId old =
      before.scene.add(sim::make_prop(GENERATE(Prop::barrel, Prop::bush)), 4, 4);
  sim::Drive after = later(before);
  after.scene.remove(old);
  const sim::ThingId person = after.scene.add(sim::make_prop(Prop::person), 4, 4);
  const Outcome outcome = MappedSite(before).detect(after);
  CHECK(outcome.changes.size() == 1);
  CHECK(outcome.kinds_in(after.scene.bounds(person)) == just(ChangeKind::altered));
}

TEST_CASE("A repainted object is altered, which only novelty can tell") {
  sim::Drive before = yard_drive();
  const sim::ThingId bin = before.scene.add(sim::make_prop(Prop::bin), 4, 4);
  before.scene.recolour(bin, {30, 60, 200});
  sim::Drive after = later(before);
  after.scene.recolour(bin, {210, 40, 30});
  const MappedSite site(before, true);
  CHECK(site.detect(after).kinds_in(after.scene.bounds(bin)) == just(ChangeKind::altered));
  Options options;
  options.lidar.novelty = false;
  CHECK_THAT(listed(site.detect(after, options).changes), Catch::Matchers::Equals(""));
}

TEST_CASE("What a new wall hides has not gone, and what an old one hid is not new") {
  sim::Drive open = yard_drive();
  const sim::ThingId barrel = open.scene.add(sim::make_prop(Prop::barrel), 3, 7);
  sim::Drive walled = later(open);
  const sim::ThingId wall = walled.scene.add(sim::make_block({8, 0.2F, 2.5F}), 3, 5);

  const Outcome hidden = MappedSite(open).detect(walled);
  CHECK(hidden.kinds_in(walled.scene.bounds(wall)) == just(ChangeKind::appeared));
  CHECK(hidden.changes.size() == 1);

  const Outcome revealed = MappedSite(walled).detect(open);
  CHECK(revealed.kinds_in(walled.scene.bounds(wall)) == just(ChangeKind::disappeared));
  CHECK(revealed.changes.size() == 1);
  const sim::Sweep sweep = open.sweep(2);
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    if (sweep.points[i].thing == barrel)
      REQUIRE(revealed.frames[2].labels[i].state == PointState::unobserved);
  }
}

TEST_CASE("A walker is one change that keeps its id and leaves no trail") {
  sim::Drive drive = later(yard_drive());
  drive.route.assign(14, drive.route[2]);
  drive.movers.push_back({sim::make_prop(Prop::person), {0, 4, 0}, {0.35, 0, 0}});
  const Outcome outcome = empty_yard().detect(drive);
  REQUIRE(outcome.changes.size() == 1);
  CHECK(outcome.changes[0].id == outcome.frames[0].changes.at(0).id);
  CHECK(outcome.changes[0].box.min.x > 2.5);
}

TEST_CASE("Another place is lost or unmapped, and gives no labels and no changes") {
  sim::Drive elsewhere = sim::make_scenario().after;
  elsewhere.route.resize(3);
  const bool far_off = GENERATE(false, true);
  if (far_off) elsewhere.reported_from_world.translation = {500, 0, 0};
  const Outcome outcome = empty_yard().detect(elsewhere);
  CHECK(outcome.frames_with(far_off ? FrameStatus::unmapped : FrameStatus::lost) == 3);
  CHECK_THAT(listed(outcome.changes), Catch::Matchers::Equals(""));
  const std::vector<PointLabel>& labels = outcome.frames[0].labels;
  CHECK(std::all_of(labels.begin(), labels.end(),
                    [](PointLabel l) { return l.state == PointState::unobserved; }));
}

TEST_CASE("A jump of the given pose is corrected at once, and an empty scan is lost") {
  int frame = 0;
  const Outcome outcome = empty_yard().detect(later(yard_drive()), {}, [&](sim::Sweep& sweep) {
    if (frame >= 2) sweep.world_from_sensor.translation.y += 1.5;
    if (frame++ == 4) sweep.points.clear();
  });
  CHECK(outcome.frames[2].map_from_sensor.translation.y == Approx(0.3).margin(0.05));
  CHECK(outcome.frames[4].status == FrameStatus::lost);
  CHECK_THAT(listed(outcome.changes), Catch::Matchers::Equals(""));
}

TEST_CASE("Each of the thesis's detectors flags a new car") {
  sim::Drive drive = later(yard_drive());
  drive.route.resize(1);
  const sim::ThingId car = drive.scene.add(sim::make_prop(Prop::car), 3, 5);
  Options options;
  options.lidar.method = GENERATE(Method::occupancy, Method::voxel, Method::segment);
  const Outcome outcome = empty_yard().detect(drive, options);
  const sim::Sweep sweep = drive.sweep(0);
  double points[2] = {}, flagged[2] = {};
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    ++points[sweep.points[i].thing == car];
    flagged[sweep.points[i].thing == car] += outcome.frames[0].labels[i].changed();
  }
  CHECK(flagged[1] / points[1] > 0.7);
  CHECK(flagged[0] / points[0] < (options.lidar.method == Method::occupancy ? 0.5 : 0.15));
}

TEST_CASE("A lorry in a bare yard has appeared, though it is all that stands there") {
  sim::Drive bare = yard_drive();
  bare.scene = sim::Scene();
  sim::Drive after = later(bare);
  const sim::ThingId lorry = after.scene.add(sim::make_block({16, 2.5F, 4}), 3, 7);
  const Outcome outcome = MappedSite(bare).detect(after);
  CHECK(outcome.frames_with(FrameStatus::ok) == after.size());
  CHECK(outcome.changes.size() == 1);
  CHECK(outcome.kinds_in(after.scene.bounds(lorry)) == just(ChangeKind::appeared));
}

TEST_CASE("A compass that is three degrees off does not lose a second site, two kilometres on") {
  const sim::Drive drive = yard_drive();
  const TempDir folder;
  Mapper mapper(folder / "two.cdmap");
  const auto visit_both = [](const sim::Drive& visit, double error_deg, const auto& take) {
    for (const double x : {0, 2000}) {
      for (std::size_t i = 0; i < visit.size(); ++i) {
        sim::Sweep sweep = visit.sweep(i);
        sweep.world_from_sensor = Pose::from_translation({x, 0, 0}) * sweep.world_from_sensor *
                                  Pose::from_yaw(radians(error_deg));
        take(sweep.scan());
      }
    }
  };
  visit_both(drive, 0, [&](const Scan& scan) { mapper.add(scan); });
  Detector detector(mapper.finish());
  visit_both(later(drive), 3,
             [&](const Scan& scan) { CHECK(detector.detect(scan).status == FrameStatus::ok); });
  CHECK_THAT(listed(detector.changes()), Catch::Matchers::Equals(""));
}

TEST_CASE("A change that the robot has left far behind is still listed, and is one on return") {
  sim::Drive drive = later(yard_drive());
  drive.scene.add(sim::make_prop(Prop::barrel), 3, 5);
  const sim::Drive far_site = yard_drive();
  const auto far_sweep = [&] {
    sim::Sweep sweep = far_site.sweep(0);
    sweep.world_from_sensor.translation.x += 500;
    return sweep;
  }();
  const MappedSite site(yard_drive());
  Mapper extension(site.map().path(), {}, WriteMode::extend);
  extension.add(far_sweep.scan());
  Detector detector(extension.finish());

  const std::uint64_t id = detector.detect(drive.sweep(0).scan()).changes.at(0).id;
  REQUIRE(detector.detect(far_sweep.scan()).status == FrameStatus::ok);
  CHECK(detector.changes().size() == 1);
  CHECK(detector.detect(drive.sweep(1).scan()).changes.at(0).id == id);
  CHECK(detector.changes().size() == 1);
}

TEST_CASE("A pose too far off along a street is corrected or lost, and never a flood") {
  sim::ScenarioOptions options;
  options.seed = GENERATE(1, 2, 3);
  options.length_m = 10;
  options.appeared = options.disappeared = options.replaced = 0;
  options.before.lidar.columns = options.after.lidar.columns = 540;
  sim::Scenario street = sim::make_scenario(options);
  street.after.route.resize(2);
  const MappedSite site(street.before);
  for (const double error_m : {-9, 8, 14}) {
    street.after.reported_from_world = Pose::from_translation({error_m, 0, 0});
    CHECK(site.detect(street.after).changes.size() <= 2);
  }
}
