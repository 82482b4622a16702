// Merged clouds as either visit, through the facade.
#include <map>

#include "changedet/changedet.hpp"
#include "lidar/surveys.hpp"
#include "support/catch.hpp"
#include "support/patrol.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

class SurveyedSite {
 public:
  explicit SurveyedSite(const Cloud& cloud, const Options& options = {}) {
    Mapper mapper(folder_ / "site.cdmap", options);
    mapper.add_cloud(PointView::of(cloud));
    mapper.finish();
  }

  void extend_with(const Cloud& cloud) const {
    Mapper mapper(folder_ / "site.cdmap", {}, WriteMode::extend);
    mapper.add_cloud(PointView::of(cloud));
    mapper.finish();
  }

  Map map() const { return Map::open(folder_ / "site.cdmap"); }

  Detector compared_with(const Cloud& cloud, const History& since = {}) const {
    Detector detector(map(), {}, since);
    REQUIRE(detector.detect(scan_of(cloud)).status == FrameStatus::ok);
    return detector;
  }

 private:
  TempDir folder_;
};

bool has_change(const Detector& detector, ChangeKind kind, const Box& thing) {
  const std::vector<Change> changes = detector.changes();
  return std::any_of(changes.begin(), changes.end(), [&](const Change& change) {
    const Box around = thing.grown(1);
    return change.kind == kind && around.contains(change.box.min) &&
           around.contains(change.box.max);
  });
}

void check_only(const Detector& detector, const Box& appeared, const Box& gone) {
  CHECK(has_change(detector, ChangeKind::appeared, appeared));
  CHECK(has_change(detector, ChangeKind::disappeared, gone));
  CHECK(detector.changes().size() == 2);
}

/// A street with four trees.
Cloud avenue(const Box& crate, int leaves, double radius_m, std::uint64_t seed) {
  Surveyor trees(60, seed);
  trees.points = street_cloud(32, {crate}, seed);
  for (const double x : {4, 12, 20, 28}) {
    trees.sides_of({standing(x, 5.5, 0.3, 0.3, 2.5)});
    trees.fill(Box{{x, 5.5, 4}, {x, 5.5, 4}}.grown(radius_m), leaves);
  }
  return trees.points;
}

Cloud between(double from_x, double to_x, Cloud cloud) {
  const auto is_outside = [&](const Vec3f& point) { return point.x < from_x || point.x > to_x; };
  cloud.erase(std::remove_if(cloud.begin(), cloud.end(), is_outside), cloud.end());
  return cloud;
}

const Box kNewCrate = standing(6, 7, 1.2, 1, 1.1), kGoneCrate = standing(24, 9, 1, 1.3, 1);

}  // namespace

TEST_CASE("A bent cloud is fitted piece by piece, and a container that moved is not fitted away") {
  const Box before = standing(50, 8, 6, 2.4, 2.6), after = standing(50, 8.8, 6, 2.4, 2.6);
  const Cloud bent = mapped_by(street_cloud(90, {kNewCrate, after}, 2), [](const Vec3d& at) {
    constexpr double kRadiusM = 1500;
    const double angle = (at.x - 45) / kRadiusM, from_centre_m = kRadiusM - (at.y - 8);
    return Vec3d{45 + from_centre_m * std::sin(angle),
                 8 + kRadiusM - from_centre_m * std::cos(angle),
                 at.z + 0.4 * square((at.x - 45) / 45)};
  });
  const Detector detector =
      SurveyedSite(street_cloud(90, {kGoneCrate, before}, 1)).compared_with(bent);
  CHECK(has_change(detector, ChangeKind::appeared, kNewCrate));
  CHECK(has_change(detector, ChangeKind::disappeared, kGoneCrate));
  const std::vector<Change> changes = detector.changes();
  const auto at_container = std::count_if(changes.begin(), changes.end(), [&](const Change& one) {
    return one.box.overlaps(before) || one.box.overlaps(after);
  });
  CHECK(at_container > 0);
  CHECK(changes.size() - at_container == 2);
}

TEST_CASE("A cloud in another frame is found, also where its ground and fronts fit as given") {
  const Pose moved = GENERATE(Pose::from_yaw(kPi, {32, 16, 0}), Pose::from_yaw(1, {300, -40, 7}));
  const Cloud later =
      mapped_by(street_cloud(32, {kNewCrate}, 2), [&](const Vec3d& at) { return moved * at; });
  const Detector detector = SurveyedSite(street_cloud(32, {kGoneCrate}, 1)).compared_with(later);
  check_only(detector, kNewCrate, kGoneCrate);
  const Vec3d middle{16, 8, 0};
  CHECK(norm(detector.map_from_drive().value_or(Pose{}) * (moved * middle) - middle) < 0.05);
}

TEST_CASE("A cloud of another street is not compared") {
  Detector detector(SurveyedSite(street_cloud(32, {}, 1)).map());
  CHECK(detector.detect(scan_of(street_cloud(32, {}, 2, 1))).status == FrameStatus::lost);
  CHECK(detector.changes().empty());
}

TEST_CASE("A cube whose faces are as large as a wall is one entry") {
  const double side = GENERATE(1.3, 1.5, 1.7, 2.0), x = GENERATE(12.0, 12.05, 12.15);
  const Box cube = standing(x, 8, side, side, side);
  const Detector detector =
      SurveyedSite(street_cloud(24, {}, 1)).compared_with(street_cloud(24, {cube}, 2));
  CHECK(has_change(detector, ChangeKind::appeared, cube));
  CHECK(detector.changes().size() == 1);
}

TEST_CASE("A cloud that extends a map is aligned, and adds new ground but no change") {
  const Box later = standing(50, 8, 1.2, 1, 1.1);
  const SurveyedSite site(between(0, 32, street_cloud(64, {kGoneCrate}, 1)));
  site.extend_with(mapped_by(street_cloud(64, {kNewCrate}, 2), [](const Vec3d& at) {
    return at + Vec3d{0.8, -0.5, 0.4};
  }));
  check_only(site.compared_with(street_cloud(64, {kNewCrate}, 3)), kNewCrate, kGoneCrate);
  const Detector next = site.compared_with(street_cloud(64, {kGoneCrate, later}, 4));
  CHECK(has_change(next, ChangeKind::appeared, later));
  CHECK(next.changes().size() == 1);
}

TEST_CASE("A cloud extends a map that it barely meets, or not at all") {
  const double start_x = GENERATE(22, 26, 30, 45);
  const Box later = standing(start_x + 18, 8, 1.2, 1, 1.1);
  const SurveyedSite site(between(0, 32, street_cloud(80, {}, 1)));
  site.extend_with(between(start_x, 80, street_cloud(80, {}, 2)));
  const Detector next = site.compared_with(street_cloud(80, {later}, 3));
  CHECK(has_change(next, ChangeKind::appeared, later));
  CHECK(next.changes().size() == 1);
}

TEST_CASE("A cloud of another street does not extend a map") {
  const SurveyedSite site(street_cloud(32, {}, 1));
  CHECK_THROWS_WITH(site.extend_with(street_cloud(32, {}, 2, 1)), Catch::Contains("does not fit"));
}

TEST_CASE("Changes are found in clouds whose z is not up") {
  const Pose turned =
      GENERATE(Pose::from_quaternion(1, 0, 0, 0), Pose::from_quaternion(1, 0, 0, 1));
  const auto turn = [&](const Vec3d& at) { return turned * at; };
  const auto turn_box = [&](const Box& box) {
    Box result;
    result.extend(turn(box.min));
    result.extend(turn(box.max));
    return result;
  };
  check_only(SurveyedSite(mapped_by(avenue(kGoneCrate, 4000, 1.9, 1), turn))
                 .compared_with(mapped_by(avenue(kNewCrate, 4000, 1.9, 2), turn)),
             turn_box(kNewCrate), turn_box(kGoneCrate));
}

TEST_CASE("Changes are found in clouds whose ground was filtered out") {
  const auto without_ground = [](const Box& thing, std::uint64_t seed) {
    Cloud cloud = street_cloud(32, {}, seed);
    Surveyor dense(200, seed);
    dense.sides_of({thing});
    cloud.insert(cloud.end(), dense.points.begin(), dense.points.end());
    cloud.erase(std::remove_if(cloud.begin(), cloud.end(),
                               [](const Vec3f& point) { return point.z < 0.1F || point.z > 1.9F; }),
                cloud.end());
    return cloud;
  };
  const Box came = standing(12, 8, 1.5, 1, 1.5), went = standing(21, 8, 1, 1.5, 1.5);
  check_only(SurveyedSite(without_ground(went, 1)).compared_with(without_ground(came, 2)), came,
             went);
}

TEST_CASE("A sparse survey from the air gets wider voxels, unless their size was chosen") {
  const Box built = standing(15, 12, 9, 8, 6), razed = standing(45, 30, 10, 8, 5);
  const auto village = [](const Box& house, std::uint64_t seed) {
    Surveyor surveyor(2, seed);
    surveyor.from_above(60, 45, {house, standing(40, 10, 12, 8, 7), standing(12, 33, 8, 11, 5)});
    return surveyor.points;
  };
  const SurveyedSite site(village(razed, 1));
  CHECK(site.map().info().lidar.voxel_size_m == Approx(0.65).margin(0.1));
  const Detector detector = site.compared_with(village(built, 2));
  check_only(detector, built, razed);
  CHECK(detector.coverage().compared > 0.9);

  // With voxels so small that no house would hold together, little counts as compared.
  Options options;
  options.set("voxel_size_m", "0.2");
  options.lidar.alignment = false;
  const SurveyedSite fine(village(razed, 1), options);
  CHECK(fine.map().info().lidar.voxel_size_m == 0.2);
  Detector blind(fine.map(), options);
  blind.detect(scan_of(village(built, 2)));
  CHECK(blind.coverage().compared < 0.4);
}

TEST_CASE("Of two surfaces the outer is the change: a heap, and a slab that has left a slope") {
  const auto quarry = [](double heap_m, double scar_m, std::uint64_t seed) {
    Surveyor surveyor(200, seed);
    surveyor.sample(16, 7, [&](double x, double y) {
      return Vec3d{x, y - 7, heap_m * std::max(1 - std::hypot(x - 11, y - 3.5) / 2.2, 0.0)};
    });
    surveyor.sample(16, 7, [&](double x, double z) {
      const bool is_scar = std::abs(x - 5) < 1.6 && std::abs(z - 4) < 1.2;
      return Vec3d{x, 0.4 * z + 0.3 * std::sin(x) + (is_scar ? scar_m : 0), z};
    });
    return surveyor.points;
  };
  const Box heap = standing(11, -3.5, 4.4, 4.4, 1.4), slab{{3.4, 0.8, 2.8}, {6.6, 2.4, 5.2}};
  check_only(SurveyedSite(quarry(0, 0, 1)).compared_with(quarry(1.4, 0.8, 2)), heap, slab);
  const Detector dug = SurveyedSite(quarry(1.4, 0, 1)).compared_with(quarry(0, 0, 2));
  CHECK(has_change(dug, ChangeKind::disappeared, heap));
  CHECK(dug.changes().size() == 1);
}

TEST_CASE("Crowns that come into leaf between two clouds are no change") {
  check_only(
      SurveyedSite(avenue(kGoneCrate, 500, 1.6, 1)).compared_with(avenue(kNewCrate, 4000, 1.9, 2)),
      kNewCrate, kGoneCrate);
}

TEST_CASE("A later cloud resolves what it shows as mapped, and not what it does not reach") {
  const Box far_crate = standing(27, 7, 1, 1, 1);
  const SurveyedSite site(street_cloud(32, {}, 1));
  const History since = site.compared_with(street_cloud(32, {kNewCrate, far_crate}, 2)).history();
  Cloud part = street_cloud(32, {}, 3);
  part.erase(std::remove_if(part.begin(), part.end(), [](const Vec3f& at) { return at.x > 22; }),
             part.end());
  const std::vector<MarkedChange> marks = site.compared_with(part, since).marks();
  REQUIRE(marks.size() == 2);
  for (const MarkedChange& one : marks)
    CHECK(one.mark == (one.change.box.overlaps(kNewCrate) ? Mark::resolved : Mark::not_seen));
}

TEST_CASE("A cloud's points are labelled, and its progress is told") {
  const Cloud later = street_cloud(32, {kNewCrate}, 2);
  std::vector<double> shares;
  Scan scan = scan_of(later);
  scan.on_progress = [&](double share) { shares.push_back(share); };
  Detector detector(SurveyedSite(street_cloud(32, {}, 1)).map());
  const std::vector<PointLabel>& labels = detector.detect(scan).labels;
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < later.size(); ++i) {
    const bool is_near = kNewCrate.grown(0.4).contains(later[i].cast<double>());
    if (is_near && later[i].z > 0.5F) REQUIRE(labels[i].state == PointState::appeared);
    wrong += static_cast<std::size_t>(!is_near && labels[i].state != PointState::unchanged);
  }
  CHECK(wrong < later.size() / 100);
  REQUIRE(shares.size() > 2);
  CHECK(std::is_sorted(shares.begin(), shares.end()));
  CHECK(shares.back() == 1);
}

TEST_CASE("A cloud is compared with a map made from scans, and scans with a coarse cloud") {
  const auto merge = [](const std::vector<sim::Sweep>& sweeps, double cell_m) {
    std::map<std::array<long, 3>, Vec3f> cells;
    for (const sim::Sweep& sweep : sweeps) {
      const PointView points = sweep.scan().points;
      for (std::size_t i = 0; i < points.count; ++i) {
        const Vec3d at = sweep.world_from_sensor * points.position(i).cast<double>();
        if (!is_finite(at) || points.position(i) == Vec3f{}) continue;
        cells[{std::lround(at.x / cell_m), std::lround(at.y / cell_m),
               std::lround(at.z / cell_m)}] = at.cast<float>();
      }
    }
    Cloud cloud;
    for (const auto& [cell, point] : cells) cloud.push_back(point);
    return cloud;
  };
  const TempDir folder;
  Mapper mapper(folder / "scans.cdmap");
  for (const sim::Sweep& sweep : patrol().before) mapper.add(sweep.scan());
  Detector by_cloud(mapper.finish()), by_scans(SurveyedSite(merge(patrol().before, 0.4)).map());
  by_cloud.detect(scan_of(merge(patrol().after, 0.1)));
  for (const sim::Sweep& sweep : patrol().after) by_scans.detect(sweep.scan());
  for (const Detector* detector : {&by_cloud, &by_scans}) {
    CHECK(has_change(*detector, ChangeKind::appeared, patrol().crate));
    CHECK(has_change(*detector, ChangeKind::appeared, patrol().person));
    CHECK(has_change(*detector, ChangeKind::disappeared, patrol().car));
    CHECK(detector->changes().size() == 3);
  }
}
