#include <Eigen/Geometry>

#include "changedet/core/bytes.hpp"
#include "changedet/core/point_traits.hpp"
#include "changedet/core/pose.hpp"
#include "changedet/core/random.hpp"
#include "support/catch.hpp"

using namespace changedet;

TEST_CASE("poses compose and invert as Eigen's do") {
  const Pose a = Pose::from_quaternion(0.1, -0.4, 0.3, 0.8, {691000, 5335000, 520});
  const Pose b = Pose::from_yaw(1.1, {1, 2, 3});
  const Eigen::Isometry3d eigen_a = Eigen::Translation3d(691000, 5335000, 520) *
                                    Eigen::Quaterniond(0.8, 0.1, -0.4, 0.3).normalized();
  const Eigen::Isometry3d eigen_b =
      Eigen::Translation3d(1, 2, 3) * Eigen::AngleAxisd(1.1, Eigen::Vector3d::UnitZ());
  const auto expected = position_of<double>(eigen_b.inverse() * eigen_a * Eigen::Vector3d(4, 5, 6));
  CHECK(norm(b.inverse() * a * Vec3d{4, 5, 6} - expected) < 1e-6);
  CHECK(b.angle_rad() == Approx(1.1));
}

TEST_CASE("mirrored, scaled and non-finite poses are not rigid") {
  Pose pose;
  CHECK(pose.is_rigid());
  pose.rotation[2].z = GENERATE(-1.0, 1.1, std::nan(""));
  CHECK_FALSE(pose.is_rigid());
}

TEST_CASE("a blob that claims more than it holds is refused") {
  ByteWriter writer;
  writer.put_all(std::vector<float>{1, 2, 3});
  Bytes bytes = writer.take();
  CHECK(ByteReader(bytes, "list").get_all<float>() == std::vector<float>{1, 2, 3});
  bytes[3] = 0x7f;
  CHECK_THROWS_WITH(ByteReader(bytes, "list").get_all<float>(), "damaged list");
}

TEST_CASE("the generator is SplitMix64") { CHECK(Random(0).next() == 0xe220a8397b1dcdaf); }
