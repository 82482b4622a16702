#include "changedet/voxel/principal_axes.hpp"

#include "changedet/core/pose.hpp"
#include "changedet/core/random.hpp"
#include "support/catch.hpp"

using namespace changedet;

TEST_CASE("Principal axes are those that a covariance was made of, also where values repeat") {
  const Vec3f shape = GENERATE(Vec3f{0.1F, 0.5F, 1}, Vec3f{0, 0, 1}, Vec3f{0, 1, 1}, Vec3f{1, 1, 1},
                               Vec3f{1e-4F, 2e-4F, 1}, Vec3f{0, 0.5F, 1}, Vec3f{0, 0, 0});
  const float scale = GENERATE(1e-8F, 1.0F, 1e8F);
  const Vec3f values = shape * scale;
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    // The first few lie along the world's axes, or between them.
    const auto draw = [&] {
      return static_cast<float>(trial < 50 ? static_cast<double>(random.below(2))
                                           : random.normal());
    };
    const auto rows = Posef::from_quaternion(draw(), draw(), draw(), 1).rotation;
    const auto times = [&](const Vec3f& v) {
      return rows[0] * (values.x * dot(rows[0], v)) + rows[1] * (values.y * dot(rows[1], v)) +
             rows[2] * (values.z * dot(rows[2], v));
    };
    const Vec3f x = times({1, 0, 0}), y = times({0, 1, 0}), z = times({0, 0, 1});
    const PrincipalAxes found = principal_axes({{x.x, y.y, z.z}, {x.y, x.z, y.z}});

    REQUIRE(norm((found.values - values) / scale) < 1e-5F);
    const std::array each{values.x, values.y, values.z};
    for (int i = 0; i < 3; ++i) {
      const Vec3f& axis = found.axes[i];
      REQUIRE(norm(axis) == Approx(1).margin(1e-5));
      REQUIRE(std::abs(dot(axis, found.axes[(i + 1) % 3])) < 1e-5F);
      REQUIRE(norm((times(axis) - axis * each[i]) / scale) < 1e-5F);
    }
  }
}
