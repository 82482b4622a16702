#include "changedet/voxel/colouring.hpp"

#include <vector>

#include "support/catch.hpp"

using namespace changedet;

namespace {

Image plain_image(PixelFormat format, const std::vector<std::uint8_t>& pixel) {
  Image image{640, 480, format, {}};
  for (int i = 0; i < 640 * 480; ++i)
    image.bytes.insert(image.bytes.end(), pixel.begin(), pixel.end());
  return image;
}

/// Looks along the lidar's x from `position`.
CalibratedImage camera_at(const Image& image, const Vec3d& position = {}) {
  const Pose turned{{{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}}, {}};
  return {image.view(), {400, 400, 320, 240}, turned * Pose::from_translation(-position)};
}

std::array<int, 3> channels(const PointColour& c) { return {c.rgb.r, c.rgb.g, c.rgb.b}; }

}  // namespace

TEST_CASE("A point takes the colour of its pixel, in any format") {
  const std::vector<Vec3f> points{{10, 0, 0}, {-10, 0, 0}, {1, 5, 0}, {NAN, 0, 0}, {0, 0, 0}};
  for (const Image& image : {plain_image(PixelFormat::rgb8, {10, 20, 30}),
                             plain_image(PixelFormat::bgra8, {30, 20, 10, 0}),
                             plain_image(PixelFormat::bgr16, {9, 30, 9, 20, 9, 10})}) {
    const auto colours = colour_points(points, std::vector{camera_at(image, {-1, 0, 0})});
    CHECK(channels(colours[0]) == std::array{10, 20, 30});
    for (std::size_t i = 0; i < points.size(); ++i) CHECK(colours[i].seen() == (i == 0));
  }
}

TEST_CASE("Each point takes the exposure that suits it") {
  Image dark = plain_image(PixelFormat::grey8, {3}), light = plain_image(PixelFormat::grey8, {90});
  const int sunlit = 200 * 640 + 280;
  dark.bytes[sunlit] = 140;
  light.bytes[sunlit] = 255;
  const auto colours = colour_points(std::vector<Vec3f>{{10, 0, 0}, {10, 1, 1}},
                                     std::vector{camera_at(dark), camera_at(light)});
  CHECK(colours[0].rgb.g == 90);
  CHECK(colours[1].rgb.g == 140);
}

TEST_CASE("What the lidar sees and the camera does not stays uncoloured") {
  // Beams 2 degrees apart meet the ground, a board at x = 4 and a wall at x = 20. From a camera 1 m
  // to the left, the board hides the wall from y = -6.5 to -1.5.
  std::vector<Vec3f> points;
  for (int beam = -8; beam <= 8; ++beam) {
    for (int step = -150; step <= 150; ++step) {
      const Vec3f ray =
          Vec3d{1, std::tan(radians(0.2 * step)), std::tan(radians(2 * beam))}.cast<float>();
      const float solid = std::abs(4 * ray.y) < 0.5F ? 4 : 20;
      points.push_back(ray * (ray.z < 0 ? std::min(solid, -1.5F / ray.z) : solid));
    }
  }
  const Image image = plain_image(PixelFormat::grey8, {128});
  const auto colours = colour_points(points, std::vector{camera_at(image, {0, 1, 0.07})});
  int hidden = 0, ground = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3f& p = points[i];
    if (p.x == 20 && p.y > -6.2F && p.y < -2.6F && p.z < 4) {
      REQUIRE_FALSE(colours[i].seen());
      ++hidden;
    } else if (p.x == 4 || p.y > 0) {
      REQUIRE(colours[i].seen());
      ground += p.z < -1.49F;
    }
  }
  CHECK(hidden > 300);
  CHECK(ground > 300);
}
