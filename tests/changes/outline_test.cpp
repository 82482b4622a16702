#include "changedet/changes/outline.hpp"

#include "changedet/core/random.hpp"
#include "support/catch.hpp"

using namespace changedet;

namespace outline_test {

using Keys = std::vector<VoxelKey>;

void add_wall(Keys& keys, const Vec3d& from, const Vec3d& to, double voxel_m = 0.2) {
  const int steps = 1 + static_cast<int>(4 * norm(to - from) / voxel_m);
  for (int i = 0; i <= steps; ++i) {
    const Vec3d at = (from + (to - from) * i / steps) / voxel_m;
    keys.push_back(Vec3d{std::floor(at.x), std::floor(at.y), i % 4 * 1.0}.cast<int>());
  }
}

Polygon outline_of_walls(const std::vector<Vec3d>& corners) {
  Keys keys;
  for (std::size_t i = 1; i < corners.size(); ++i) add_wall(keys, corners[i - 1], corners[i]);
  return {{outline_of(keys, 0.2)}};
}

Vec3d corner_of(const Polygon::Ring& ring, std::size_t i) {
  return {ring[i % ring.size()][0], ring[i % ring.size()][1], 0};
}

double signed_area(const Polygon::Ring& ring) {
  double twice = 0;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    twice +=
        cross(corner_of(ring, i) - corner_of(ring, 0), corner_of(ring, i + 1) - corner_of(ring, 0))
            .z;
  }
  return twice / 2;
}

/// Whether no two edges meet, other than neighbours at their corner. Exact, in whole voxels.
bool is_simple(Polygon::Ring ring, double voxel_m) {
  for (auto& corner : ring) corner = {round(corner[0] / voxel_m), round(corner[1] / voxel_m)};
  const auto side = [](const Vec3d& a, const Vec3d& b, const Vec3d& p) {
    return cross(b - a, p - a).z;
  };
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Vec3d a = corner_of(ring, i), b = corner_of(ring, i + 1);
    for (std::size_t k = i + 2; k < i + ring.size(); ++k) {
      const Vec3d c = corner_of(ring, k), d = corner_of(ring, k + 1);
      if (side(a, b, c) == 0 && dot(c - a, c - b) <= 0) return false;
      if (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0) return false;
    }
  }
  return true;
}

bool covers(const Polygon& polygon, const Keys& keys, double voxel_m) {
  for (const VoxelKey& key : keys) {
    for (int i = 0; i < 4; ++i) {
      const Vec3d within{i % 2 == 0 ? 0.001 : 0.999, i < 2 ? 0.001 : 0.999, 0};
      if (!polygon.contains((key.cast<double>() + within) * voxel_m)) return false;
    }
  }
  return true;
}

/// Walls and scattered voxels, some of them far from the rest.
Keys draw_keys(Random& random, double voxel_m) {
  const Vec3d origin = random.below(2) == 0 ? Vec3d{} : Vec3d{-691'000, 5'334'000, 0};
  const auto near = [&](const Vec3d& at, double voxels) {
    return at + Vec3d{random.uniform(-1, 1), random.uniform(-1, 1), 0} * (voxels * voxel_m);
  };
  Keys keys;
  Vec3d at = origin;
  for (std::size_t parts = 1 + random.below(8); parts > 0; --parts) {
    if (random.below(3) == 0) at = near(at, random.below(20) == 0 ? 20'000 : 30);
    const Vec3d from = std::exchange(at, near(at, 40));
    if (random.below(3) != 0) add_wall(keys, from, at, voxel_m);
    const double spread = random.uniform(1, 15);
    for (std::size_t specks = 1 + random.below(40); specks > 0; --specks) {
      const Vec3d speck = near(at, spread);
      add_wall(keys, speck, speck, voxel_m);
    }
  }
  random.shuffle(keys);
  return keys;
}

TEST_CASE("an outline is a simple anticlockwise ring around every voxel") {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const double voxel_m = std::array{0.02, 0.1, 0.2, 0.5, 2.0}[seed % 5];
    const Keys keys = draw_keys(random, voxel_m);
    const Polygon::Ring ring = outline_of(keys, voxel_m);
    CAPTURE(seed);
    REQUIRE(signed_area(ring) > 0);
    REQUIRE(is_simple(ring, voxel_m));
    REQUIRE(covers({{ring}}, keys, voxel_m));
  }
}

TEST_CASE("the outline of one voxel is its square, and of none is empty") {
  const Keys one{{2, -3, 7}};
  CHECK(outline_of(one, 0.5) == Polygon::Ring{{1, -1.5}, {1.5, -1.5}, {1.5, -1}, {1, -1}});
  CHECK(outline_of({}, 0.5).empty());
}

TEST_CASE("a long fence has a thin outline of few vertices at any heading") {
  for (int degrees = 0; degrees < 180; degrees += 3) {
    const Vec3d end = Vec3d{std::cos(radians(degrees)), std::sin(radians(degrees)), 0} * 150;
    const Polygon::Ring ring = outline_of_walls({{}, end}).rings[0];
    CAPTURE(degrees);
    CHECK(signed_area(ring) < 150 * 0.7);
    CHECK(ring.size() <= 24);
  }
}

TEST_CASE("an outline follows wide concavities, and closes narrow ones and holes") {
  for (int degrees = 0; degrees < 360; degrees += 5) {
    const double c = std::cos(radians(degrees)), s = std::sin(radians(degrees));
    const auto at = [&](double x, double y) {
      return Vec3d{3.03 + c * x - s * y, 0.57 + s * x + c * y, 0};
    };
    CAPTURE(degrees);
    const Polygon corner = outline_of_walls({at(20, 0), at(0, 0), at(0, 20)});
    CHECK(signed_area(corner.rings[0]) < 40 * 0.8);
    CHECK_FALSE(corner.contains(at(1.5, 1.5)));
    CHECK_FALSE(outline_of_walls({at(9, 0), at(0, 0), at(0, 3), at(9, 3)}).contains(at(5, 1.5)));

    CHECK(outline_of_walls({at(1, 0), at(0, 0), at(0, 1)}).contains(at(0.48, 0.48)));
    CHECK(outline_of_walls({at(9, 0), at(0, 0), at(0, 1.2), at(9, 1.2)}).contains(at(8, 0.6)));
    CHECK(
        outline_of_walls({at(0.6, 0), at(6, 0), at(6, 6), at(0, 6), at(0, 0)}).contains(at(3, 3)));
  }
}

TEST_CASE("voxels at the ends of the key range have an outline") {
  const Keys keys{{-2'000'000'000, -2'000'000'000, 0}, {2'000'000'000, 2'000'000'000, 0}};
  CHECK(covers({{outline_of(keys, 0.2)}}, keys, 0.2));
}

}  // namespace outline_test
