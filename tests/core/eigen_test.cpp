#include "changedet/eigen.hpp"

#include "changedet/core/point_traits.hpp"
#include "support/catch.hpp"

using namespace changedet;

TEST_CASE("a pose from Eigen moves points as Eigen does, and converts back") {
  const Eigen::Isometry3d given =
      Eigen::Translation3d(10, -20, 5) * Eigen::Quaterniond(0.8, 0.1, -0.4, 0.3).normalized();
  const Vec3d expected = position_of<double>(given * Eigen::Vector3d(4, 5, 6));
  for (const Pose& pose : {from_eigen(given), from_eigen(given.matrix()),
                           from_eigen(given.affine()), from_eigen(given.cast<float>())}) {
    CHECK(norm(pose * Vec3d{4, 5, 6} - expected) < 1e-5);
  }
  CHECK(to_eigen(from_eigen(given)).matrix() == given.matrix());
  CHECK_THROWS_AS(from_eigen(given.matrix().transpose()), Error);
}
