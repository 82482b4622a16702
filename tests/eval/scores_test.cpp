#include <vector>

#include "changedet/eval/coordinate_descent.hpp"
#include "changedet/eval/object_score.hpp"
#include "changedet/eval/success_ratio.hpp"
#include "support/catch.hpp"

using namespace changedet;

TEST_CASE("The risk weight moves the best threshold along the curve") {
  const Roc roc{{2, {10, 0, 50, 50}}, {1, {8, 2, 10, 90}}, {0.5, {5, 5, 0, 100}}};
  CHECK(roc[1].counts.tpr() == 0.8);
  CHECK(roc[1].counts.fpr() == 0.1);
  CHECK(roc[1].counts.f1() == 16.0 / 28);
  CHECK(best_for_risk(roc, 1).threshold == 1);
  CHECK(best_for_risk(roc, 3).threshold == 2);
  CHECK(best_for_risk(roc, 0.2).threshold == 0.5);
  CHECK(area_under(roc) == Approx(0.1 * 0.65 + 0.4 * 0.9 + 0.5));
  CHECK_FALSE(Confusion{}.tpr());
}

TEST_CASE("A voxel goes with most of its points, and only within the scored range") {
  std::vector<Vec3f> points;
  std::vector<std::uint32_t> truth;
  std::vector<PointLabel> labels;
  const auto add = [&](float x, std::uint32_t real, PointState state, int count = 1) {
    points.insert(points.end(), count, {x, -0.1F, 0.1F});
    truth.insert(truth.end(), count, real | 7 << 16);
    labels.insert(labels.end(), count, {state});
  };
  add(5.1F, 1, PointState::altered, 2);  // A hit, two to one.
  add(5.15F, 0, PointState::unchanged);
  add(-6.1F, 1, PointState::appeared);  // A miss, since a tie is no majority.
  add(-6.1F, 1, PointState::unobserved);
  add(7.1F, 0, PointState::appeared);  // A false alarm.
  add(8.1F, 0, PointState::unchanged, 9);
  add(9.1F, 2, PointState::appeared);
  for (const float x : {2.0F, 31.0F, NAN}) add(x, 1, PointState::appeared);
  const Confusion n = score_voxels(PointView::of(points), truth, labels);
  CHECK(std::vector{n.hits, n.misses, n.false_alarms, n.rejections} ==
        std::vector<std::uint64_t>{1, 1, 1, 1});
  labels.pop_back();
  CHECK_THROWS_AS(score_voxels(PointView::of(points), truth, labels), Error);
}

TEST_CASE("Objects are found by reports of their kind, place and size") {
  const auto box = [](double x, double side = 1) { return Box{{x, 0, 0}, {x + 1, side, 1}}; };
  const auto report = [&](ChangeKind kind, const Box& b) {
    return Change{0, kind, Sensor::lidar, b};
  };
  const SceneTruth truth{{{TrueKind::appeared, box(0), 100},
                          {TrueKind::disappeared, box(5), 100},
                          {TrueKind::replaced, box(10), 100},
                          {TrueKind::appeared, box(15), 3}},
                         {{0, 0, 0}},
                         {{20, 0, 0}}};
  const ObjectScore score = score_objects(
      truth, std::vector{report(ChangeKind::appeared, box(0)),
                         report(ChangeKind::altered, box(0.4)),     // A second piece.
                         report(ChangeKind::appeared, box(0, 4)),   // False: too large.
                         report(ChangeKind::appeared, box(5)),      // False: the wrong kind.
                         report(ChangeKind::disappeared, box(10)),  // True, but not enough.
                         report(ChangeKind::appeared, box(15)),     // True, but not required.
                         report(ChangeKind::appeared, box(20)),     // By a mover.
                         report(ChangeKind::appeared, box(40))});   // Off the route.
  using Counts = std::array<std::uint64_t, 3>;
  CHECK(score.real == Counts{1, 1, 1});
  CHECK(score.found == Counts{1, 0, 0});
  CHECK(score.pieces == 2);
  CHECK(score.false_objects == 2);
}

TEST_CASE("Reliability bins the judged reports by their confidence") {
  const auto at = [](double x, float confidence) {
    return Change{0, ChangeKind::appeared, Sensor::lidar, {{x, 0, 0}, {x + 1, 1, 1}}, confidence};
  };
  const SceneTruth truth{
      {{TrueKind::appeared, at(0, 0).box, 100}, {TrueKind::appeared, at(40, 0).box, 100}},
      {{0, 0, 0}},
      {{20, 0, 0}}};
  const std::vector reports{at(5, 0.3F),  at(0, 0.7F),  at(5, 0.8F),
                            at(0, 1),     at(20, 0.6F),  // By a mover.
                            at(40, 0.9F),  // Real, but where a false one would not count.
                            at(0, NAN)};
  ObjectScore score = score_objects(truth, reports);
  score += score_objects(truth, reports);
  std::vector<std::uint64_t> counts, real;
  for (const ConfidenceBin& bin : score.reliability) {
    counts.push_back(bin.reports);
    real.push_back(bin.real);
  }
  CHECK(counts == std::vector<std::uint64_t>{2, 0, 4, 0, 2});
  CHECK(real == std::vector<std::uint64_t>{0, 0, 2, 0, 2});
  CHECK(score.reliability[2].confidence_sum == Approx(3));
}

TEST_CASE("A success needs the change within the rank, among 99 other images") {
  RankedQuery found{true, {}, {}}, missed = found, quiet;
  found.add(9, true);
  found.add(5, true);
  found.add(5, false);
  missed.add(1, false);
  quiet.add(4, false);
  quiet.add(6, false);
  std::vector<RankedQuery> queries(150, quiet);
  const std::vector<std::size_t> ranks{100, 101};
  CHECK(success_ratios(queries, ranks).empty());
  queries.insert(queries.end(), {found, missed});
  CHECK(success_ratios(queries, ranks) == std::vector{0.0, 0.5});
}

TEST_CASE("Coordinate descent climbs to the best values within their ranges") {
  std::vector<Parameter> parameters{
      {1, 0, 100}, {12, 1, 50, true}, {0.5, 0, 1}, {0, 0, 9}, {3, 0, 9}};
  std::map<std::vector<double>, int> calls;
  coordinate_descent(parameters, 4, [&](const std::vector<double>& v) {
    REQUIRE(++calls[v] == 1);
    return -square(v[0] - 6) - square(v[1] - 5) + v[2] - square(v[3] - 1);
  });
  CHECK(parameters[0].value == Approx(6).epsilon(0.06));
  CHECK(parameters[1].value == 5);
  CHECK(parameters[2].value == 1);
  CHECK(parameters[3].value == 1);
  CHECK(parameters[4].value == 3);
}
