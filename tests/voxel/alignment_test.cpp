#include "changedet/voxel/alignment.hpp"

#include <vector>

#include "changedet/core/random.hpp"
#include "support/catch.hpp"

using namespace changedet;

namespace {

/// Fits points on the given walls, a fifth of them a metre off, starting from no motion.
Pose fit_walls(const std::vector<Plane>& walls, const Pose& truth) {
  Random random(3);
  std::vector<Vec3f> points;
  std::vector<std::optional<Plane>> planes;
  for (std::size_t i = 0; i < 900; ++i) {
    const Plane& wall = walls[i % walls.size()];
    const Vec3f anywhere =
        Vec3d{random.uniform(-9, 9), random.uniform(-9, 9), random.uniform(-9, 9)}.cast<float>();
    const Vec3f on_wall =
        anywhere - wall.normal * (wall.distance(anywhere) - (i % 5 == 0 ? 1.0F : 0));
    points.push_back(truth.inverse().cast<float>() * on_wall);
    planes.emplace_back(wall);
  }
  return fit_to_planes(points, planes, {}, 0.15F, 10);
}

}  // namespace

TEST_CASE("A corner gives the pose back, despite what has changed") {
  const Pose truth = Pose::from_yaw(0.01, {0.15, -0.1, 0.05});
  const Pose fit =
      fit_walls({{{5, 0, 0}, {1, 0, 0}}, {{0, 4, 0}, {0, 1, 0}}, {{0, 0, -2}, {0, 0, 1}}}, truth);
  CHECK(norm(fit.translation - truth.translation) < 0.002);
  CHECK((fit.inverse() * truth).angle_rad() < 2e-4);
}

TEST_CASE("Along a tunnel the given position stands") {
  const Pose fit = fit_walls({{{0, 4, 0}, {0, 1, 0}}, {{0, 0, -2}, {0, 0, 1}}},
                             Pose::from_translation({3, 0.1, 0.1}));
  CHECK(norm(fit.translation - Vec3d{0, 0.1, 0.1}) < 0.002);
}
