#include "changedet/voxel/visibility.hpp"

#include "changedet/core/random.hpp"
#include "support/catch.hpp"

using namespace changedet;

namespace {

Vec3f direction_at(double azimuth_deg, double elevation_deg) {
  const double a = radians(azimuth_deg), e = radians(elevation_deg);
  return Vec3d{std::cos(e) * std::cos(a), std::cos(e) * std::sin(a), std::sin(e)}.cast<float>();
}

/// The front half of a scan from 2 m above level ground, with a wall 20 m away and 4 m high.
RangeView view_of_yard(double beam_gap_deg) {
  std::vector<Bearing> returns{RangeView::bearing_of(direction_at(80, 20) * 30)};
  for (int beam = 0; beam * beam_gap_deg <= 30; ++beam) {
    for (int column = -300; column <= 300; ++column) {
      const Vec3f ray = direction_at(0.3 * column, beam * beam_gap_deg - 20);
      const float range = ray.z < -0.1F ? -2 / ray.z : 20;
      if (ray.z < 0.1F) returns.push_back(RangeView::bearing_of(ray * range));
    }
  }
  RangeView view;
  view.assign(returns, 100);
  return view;
}

Sight sight_of(const RangeView& view, const Vec3f& point) {
  return look(view, RangeView::bearing_of(point));
}

}  // namespace

TEST_CASE("Bearings agree with the exact angles") {
  Random random(2);
  for (int i = 0; i < 500; ++i) {
    const double azimuth = random.uniform(-179.9, 179.9), elevation = random.uniform(-90, 90);
    const Bearing bearing = RangeView::bearing_of(direction_at(azimuth, elevation) * 7);
    CHECK(bearing.column == Approx((1.5 + azimuth / 360) * RangeView::kColumns).margin(0.11));
    CHECK(bearing.row == Approx((1 + std::sin(radians(elevation))) * 320).margin(0.03));
  }
}

TEST_CASE("A view tells empty space from what it hit and what it could not see") {
  const RangeView view = view_of_yard(0.4);
  CHECK(sight_of(view, {10, 1, -1}) == Sight::clear);
  CHECK(sight_of(view, direction_at(5, 0) * 20) == Sight::touched);
  CHECK(sight_of(view, {25, 0, 0}) == Sight::unseen);     // Behind the wall.
  CHECK(sight_of(view, {-10, 0, 0}) == Sight::unseen);    // Behind the sensor.
  CHECK(sight_of(view, {1, 0, -1.5F}) == Sight::unseen);  // Below the lowest beam.
  CHECK(sight_of(view, {10, 0, 2.5F}) == Sight::open);    // Against the sky.
}

TEST_CASE("Ground at a grazing angle is never clear, however sparse the beams") {
  const RangeView view = view_of_yard(GENERATE(0.4, 2.0));
  for (int step = 0; step < 120; ++step)
    CHECK(sight_of(view, {6 + 0.1F * static_cast<float>(step), 1, -2}) < Sight::bridged);
}

TEST_CASE("Between sparse beams something thin could hide") {
  const RangeView view = view_of_yard(2);
  CHECK(sight_of(view, direction_at(0, 1) * 15) == Sight::bridged);
  CHECK(sight_of(view, direction_at(0, 2.1) * 15) == Sight::clear);
}

TEST_CASE("A raindrop is less solid than a wall") {
  RangeView view = view_of_yard(0.4);
  const Bearing drop = RangeView::bearing_of(direction_at(0.3, 0) * 4);
  CHECK(solidity(view, RangeView::bearing_of(direction_at(0.3, 0) * 20)) == 1);
  view.set(RangeView::wrapped(static_cast<int>(drop.column)), static_cast<int>(drop.row), 51);
  CHECK(solidity(view, drop) == 0.25F);
}
