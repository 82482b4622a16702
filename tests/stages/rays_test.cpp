#include <map>

#include "changedet/core/random.hpp"
#include "changedet/evidence/rays/placed_view.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

std::vector<Vec3f> random_returns(std::size_t count) {
  Random random(1);
  std::vector<Vec3f> points(count);
  for (Vec3f& point : points) {
    point = Vec3d{8 * random.normal(), 8 * random.normal(), random.normal()}.cast<float>();
  }
  return points;
}

/// From 1.5 m above the ground: a wall 10 m ahead, and a box 4 m ahead and to the left.
RayOutcome probe_yard(const Vec3f& world, Form form, const Vec3f& axis = {-1, 0, 0}) {
  static const RangeView view = [] {
    sim::Scene scene;
    add_box(scene, {{10, -15, 0}, {10.5, 15, 8}});
    add_box(scene, {{4, 1, 0}, {5, 3, 2.5}});
    return view_of(
        filtered(sim::cast(scene, wide_lidar(64, 1024), Pose::from_translation({0, 0, 1.5}), 0)),
        kVoxelM);
  }();
  Surfel surfel;
  surfel.form = form;
  surfel.axis = Direction(axis);
  surfel.two_sided = true;
  return PlacedView(view, Posef::from_translation({0, 0, 1.5F}))
      .probe({&surfel, world, true}, {kVoxelM, kNoiseM});
}

}  // namespace

TEST_CASE("A bearing is the azimuth and the sine of the elevation") {
  for (const Vec3f& point : random_returns(500)) {
    const Bearing at = RangeView::bearing_of(point);
    const double column = (std::atan2(point.y, point.x) + kPi) / RangeView::kColumnRad;
    REQUIRE(std::abs(std::remainder(at.column - column, RangeView::kColumns)) < 0.15);
    REQUIRE(at.row * RangeView::kRowRad - 1 == Approx(point.z / norm(point)).margin(1e-3));
  }
}

TEST_CASE("A view keeps the nearest return in each direction, and finds the rows beside it") {
  Random random(2);
  std::vector<RangeView::Ray> rays;
  std::map<std::pair<int, int>, std::uint16_t> nearest;
  for (int i = 0; i < 600; ++i) {
    const auto draw = [&](int first, int count) {
      return static_cast<std::uint16_t>(first + random.below(count));
    };
    // The columns run across the seam, and some have few rays.
    const auto column = static_cast<std::uint16_t>(RangeView::wrapped(draw(1020, 1 + i % 40)));
    rays.push_back({column, draw(250, 100), draw(1, 900)});
    std::uint16_t& steps = nearest.try_emplace({column, rays.back().row}, UINT16_MAX).first->second;
    steps = std::min(steps, rays.back().steps);
  }
  const RangeView view(rays, 0.025F, kRangeM);
  CHECK(view.size() == nearest.size());

  const auto first_filled = [&](int column, int row, int step) {
    for (int i = 0; i < RangeView::kReachRows; ++i, row += step) {
      if (nearest.count({column, row}) != 0) return row;
    }
    return -1;
  };
  int wrong = 0;
  for (int turn = 1018; turn < 1064; ++turn) {
    const int column = RangeView::wrapped(turn);
    for (int row = view.first_row(); row < view.end_row(); ++row) {
      const auto found = nearest.find({column, row});
      wrong += view.steps_at(column, row) != (found == nearest.end() ? 0 : found->second);
      wrong += view.above(column, row) != first_filled(column, row, 1);
      wrong += view.below(column, row) != first_filled(column, row - 1, -1);
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("A view may reach every spot on its rays, and none behind them") {
  const std::vector<Vec3f> points = random_returns(300);
  const RangeView view = RangeView::of(points, 0.025F, kRangeM);
  for (const Vec3f& point : points) {
    REQUIRE(view.may_reach(point + Vec3f{0.2F, -0.2F, 0.2F}, 0.5F));
    REQUIRE(view.may_reach(point / 2, 0.5F));
  }
  const std::vector<Vec3f> one{{5, 0, 0}};
  CHECK_FALSE(RangeView::of(one, 0.025F, kRangeM).may_reach({7, 0, 0}, 0.5F));
  CHECK_FALSE(RangeView::of(one, 0.025F, kRangeM).may_reach({0, 4, 0}, 0.5F));
}

TEST_CASE("A surface is hit, open space is passed, and what is hidden is neither") {
  const Form form = GENERATE(Form::flat, Form::scattered, Form::lone);
  for (const float z : {1.0F, 1.43F, 1.9F}) {
    CAPTURE(static_cast<int>(form), z);
    CHECK(probe_yard({4, 2, z}, form) == RayOutcome::hit);
    CHECK(probe_yard({4, -1, z}, form) == RayOutcome::pass);
    CHECK(probe_yard({8, 4, z}, form) == RayOutcome::none);
    CHECK(probe_yard({12, -1, z}, form) == RayOutcome::none);
  }
}

TEST_CASE("Where no ray returned, nothing was passed through") {
  CHECK(probe_yard({1, 0, 6}, Form::scattered) == RayOutcome::none);   // Above the top beam.
  CHECK(probe_yard({-5, 0, 3}, Form::scattered) == RayOutcome::none);  // Against the sky.
  const RangeView empty;
  const Surfel surfel;
  CHECK(PlacedView(empty, {}).probe({&surfel, {5, 0, 0}}, {}) == RayOutcome::none);
}

TEST_CASE("A panel a voxel proud of a wall is passed through") {
  CHECK(probe_yard({3.8F, 2, 1.4F}, Form::flat) == RayOutcome::pass);
}

TEST_CASE("A floor that the rays graze is never passed through") {
  const Form form = GENERATE(Form::flat, Form::thin, Form::lone);
  for (int step = 0; step < 300; ++step) {
    const Vec3f spot{-3 - 0.11F * static_cast<float>(step), 0.7F, 0.01F};
    const RayOutcome outcome =
        probe_yard(spot, form, form == Form::flat ? Vec3f{0, 0, 1} : Vec3f{0, 1, 0});
    CAPTURE(static_cast<int>(form), spot.x);
    REQUIRE((outcome == RayOutcome::hit || outcome == RayOutcome::none));
  }
}

TEST_CASE("A view lists the nearest of the rays that it was given in each direction, row by row") {
  // One row, more than one search reaches, and all of them.
  const auto [first_row, rows] =
      GENERATE(std::pair(320, 1), std::pair(301, 49), std::pair(0, RangeView::kAllRows));
  Random random(4);
  std::vector<RangeView::Ray> given;
  std::map<std::pair<int, int>, int> nearest;
  for (int i = 0; i < 20'000; ++i) {
    const RangeView::Ray ray{static_cast<std::uint16_t>(random.below(RangeView::kColumns)),
                             static_cast<std::uint16_t>(first_row + random.below(rows)),
                             static_cast<std::uint16_t>(1 + random.below(2000))};
    given.push_back(ray);
    int& steps = nearest.try_emplace({ray.row, ray.column}, ray.steps).first->second;
    steps = std::min<int>(steps, ray.steps);
  }
  std::vector<std::array<int, 3>> expected, listed;
  for (const auto& [cell, steps] : nearest) expected.push_back({cell.first, cell.second, steps});
  for (const RangeView::Ray& ray : RangeView(given, 0.02F, kRangeM).rays())
    listed.push_back({ray.row, ray.column, ray.steps});
  CHECK((listed == expected));
  CHECK(RangeView().rays().empty());
}
