#include "changedet/core/point_view.hpp"

#include <Eigen/Core>
#include <array>
#include <vector>

#include "support/catch.hpp"

using namespace changedet;

namespace {

struct Shuffled {
  double time;
  float z, intensity, x, y;
};

struct Stamp {
  double time;
};
struct Derived : Stamp, Vec3f {};

struct Nested {
  int ring;
  Eigen::Vector3f position;
};

struct Flat {
  float x, y;
};

struct Referring {
  float &x, &y, &z;
};

static_assert(!kHoldsFloatXyz<Vec3d> && !kHoldsFloatXyz<Vec3<int>> && !kHoldsFloatXyz<Flat> &&
              !kHoldsFloatXyz<Referring> && !kHoldsFloatXyz<float> && !kHoldsFloatXyz<Vec3f*>);
static_assert(!kHoldsFloatXyz<std::array<double, 3>> && !kHoldsFloatXyz<std::array<float, 2>> &&
              !kHoldsFloatXyz<std::vector<float>>);
static_assert(!kHoldsFloatXyz<Eigen::Vector3d> && !kHoldsFloatXyz<Eigen::VectorXf> &&
              !kHoldsFloatXyz<Eigen::Map<Eigen::Vector3f>>);

template <class Point>
Vec3f viewed_as_second(const Point& point) {
  const std::vector<Point> points(2, point);
  return PointView::of(points).position(1);
}

}  // namespace

TEST_CASE("a point view reads unaligned fields") {
  std::array<char, 30> buffer{};
  const float xyz[] = {1, 2, 3};
  std::memcpy(buffer.data() + 16, xyz, sizeof xyz);
  buffer[15] = 77;
  const PointView view{buffer.data(), 2, 15, 1, 5, 9, 0, ScalarType::uint8};
  CHECK(view.position(1) == Vec3f{1, 2, 3});
  CHECK(view.intensity(1) == 77);
  CHECK(position_of(xyz) == Vec3f{1, 2, 3});
}

TEST_CASE("a point view finds x, y and z wherever they lie") {
  const Vec3f expected{1, 2, 3};
  CHECK(viewed_as_second(Shuffled{9, 3, 8, 1, 2}) == expected);
  CHECK(viewed_as_second(Derived{{9}, {1, 2, 3}}) == expected);
  CHECK(viewed_as_second(Nested{9, {1, 2, 3}}) == expected);
  CHECK(viewed_as_second(std::array<float, 4>{1, 2, 3, 9}) == expected);
  CHECK(viewed_as_second(Eigen::Vector4f(1, 2, 3, 9)) == expected);
  const float rows[2][3] = {{9, 9, 9}, {1, 2, 3}};
  CHECK(PointView::of(rows).position(1) == expected);
  CHECK(PointView::of(std::vector<Shuffled>{}).count == 0);
}
