// Alignment by RANSAC, against motions that are known, and what it means for a moved camera.
#include "camera/mural.hpp"
#include "changedet/vision/align/ransac.hpp"
#include "support/catch.hpp"

namespace changedet::test {

TEST_CASE("RANSAC finds a motion among twice as many wrong pairs, and none in those alone") {
  using Motion = Vec3f (*)(float, float);
  const Motion motions[] = {[](float x, float y) {
                              return Vec3f{x + 9, y - 4, 0};
                            },
                            [](float x, float y) {
                              return Vec3f{1.3F * x - 0.3F * y, 0.3F * x + 1.3F * y - 12, 0};
                            },
                            [](float x, float y) {
                              return Vec3f{1.2F * x + 0.2F * y - 8, 0.9F * y, 0};
                            },
                            [](float x, float y) {
                              return Vec3f{1.4F * x, 1.3F * y, 0} / (1 + 0.01F * x);
                            }};
  const Motion motion = motions[GENERATE(0, 1, 2, 3)];
  const FloatImage grid(48, 32);
  Random random(1);
  const auto anywhere = [&] {
    return Vec3d{random.uniform(0, 47), random.uniform(0, 31), 0}.cast<float>();
  };
  std::vector<Correspondence> pairs(140);
  for (Correspondence& pair : pairs) pair = {anywhere(), anywhere()};
  CHECK_FALSE(fit_motion(pairs, grid, 2).is_beyond_chance());

  for (int i = 0; i < 70; ++i) {
    const Vec3f from = anywhere();
    pairs.push_back({from, motion(from.x, from.y)});
  }
  const MotionFit fit = fit_motion(pairs, grid, 2);
  CHECK(fit.is_beyond_chance());
  for (const Vec3f from : {Vec3f{4, 4, 0}, {44, 4, 0}, {4, 28, 0}, {44, 28, 0}}) {
    const Vec3f share{(from.x + 0.5F) / 48, (from.y + 0.5F) / 32, 0};
    const Vec3f to = fit.photo_from_place * share;
    CHECK(norm(Vec3f{to.x * 48 - 0.5F, to.y * 32 - 0.5F, 0} - motion(from.x, from.y)) < 0.3);
    CHECK(norm(fit.photo_from_place.inverse() * to - share) < 1e-5);
  }
}

TEST_CASE("steps to the border count diagonal ones, and the frame") {
  FloatImage inside(9, 7, 1);
  inside.at(2, 2) = 0;
  const FloatImage steps = steps_to_border(inside, 3);
  for (int i = 0; i < 9 * 7; ++i) {
    const int x = i % 9, y = i / 9, to_hole = std::max(std::abs(x - 2), std::abs(y - 2));
    CHECK(steps.at(x, y) == static_cast<float>(std::min({to_hole, x + 1, y + 1, 9 - x, 7 - y, 3})));
  }
}

TEST_CASE("roll, zoom and a step aside are no change, and hide none") {
  const auto [zoom, roll_deg, slant] =
      GENERATE(std::tuple(1.4, 0.0, 0.0), std::tuple(1.3, 10.0, 0.0), std::tuple(1.35, 0.0, 0.2));
  MemoryStore store;
  map_drive(store, gallery(1));
  const Image photo = viewed(painted(mural(0), {177, 76, 207, 116}, kRed), zoom, roll_deg, slant);
  const PhotoResult result = Patrol(store).look(photo, std::nullopt);
  REQUIRE(result.changes.size() == 1);
  CHECK(share_flagged(result, {177, 76, 207, 116}) > 0.9);
  CHECK(result.changes[0].box.size().x < 70);
}

}  // namespace changedet::test
