#include "facade/arguments.hpp"

#include <cmath>
#include <cstdint>
#include <string>

#include "changedet/core/error.hpp"
#include "changedet/core/limits.hpp"

namespace changedet {
namespace {

[[noreturn]] void reject(const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, cause);
}

void check_pose(const Pose& pose, const std::string& name) {
  for (const double value : pose.rows()) {
    if (!std::isfinite(value)) reject(name + " is not finite");
  }
  if (!pose.is_rigid()) reject(name + " is not rigid: it scales, shears or mirrors");
  const Vec3d& t = pose.translation;
  if (std::max({std::abs(t.x), std::abs(t.y), std::abs(t.z)}) > limits::kCoordinateM) {
    reject(name + " lies past the limit of " +
           std::to_string(static_cast<std::int64_t>(limits::kCoordinateM)) + " m from the origin");
  }
}

void check_field(const PointView& points, int offset, std::size_t size, const std::string& name) {
  if (offset < 0 || offset + size > points.stride) {
    reject("the " + name + " field at offset " + std::to_string(offset) +
           " does not fit in a stride of " + std::to_string(points.stride) + " bytes");
  }
}

std::size_t size_of(ScalarType type) {
  switch (type) {
    case ScalarType::uint8:
      return 1;
    case ScalarType::uint16:
      return 2;
    case ScalarType::uint32:
    case ScalarType::float32:
      return 4;
    case ScalarType::float64:
      return 8;
  }
  reject("unknown scalar type");
}

void check_points(const PointView& points, std::size_t limit) {
  if (points.count == 0) return;
  if (points.data == nullptr) reject("the points are null");
  if (points.count > limit) {
    reject(std::to_string(points.count) + " points are past the limit of " + std::to_string(limit));
  }
  if (points.stride > PTRDIFF_MAX / points.count) reject("the points' stride is too large");
  check_field(points, points.x_offset, sizeof(float), "x");
  check_field(points, points.y_offset, sizeof(float), "y");
  check_field(points, points.z_offset, sizeof(float), "z");
  const auto overlap = [](int a, int b) { return std::abs(a - b) < int{sizeof(float)}; };
  if (overlap(points.x_offset, points.y_offset) || overlap(points.y_offset, points.z_offset) ||
      overlap(points.x_offset, points.z_offset)) {
    reject("the x, y and z fields overlap");
  }
  if (points.has_intensity()) {
    check_field(points, points.intensity_offset, size_of(points.intensity_type), "intensity");
  }
  if (points.has_colour()) check_field(points, points.colour_offset, 3, "colour");
  if (points.has_time()) check_field(points, points.time_offset, size_of(points.time_type), "time");
}

void check_image(const ImageView& image) {
  const std::string size = std::to_string(image.width) + "x" + std::to_string(image.height);
  if (image.width <= 0 || image.height <= 0) reject("an image of " + size + " is empty");
  if (image.data == nullptr) reject("the image's pixels are null");
  const auto width = static_cast<std::size_t>(image.width);
  if (std::max(image.width, image.height) > limits::kImageSide ||
      width * image.height > limits::kImagePixels) {
    reject("an image of " + size + " is past the limit of " + std::to_string(limits::kImageSide) +
           " pixels a side and " + std::to_string(limits::kImagePixels) + " in all");
  }
  if (image.format < PixelFormat::grey8 || image.format > PixelFormat::bgra16) {
    reject("unknown pixel format");
  }
  if (image.stride < width * bytes_per_pixel(image.format) ||
      image.stride > PTRDIFF_MAX / limits::kImageSide) {
    reject("a stride of " + std::to_string(image.stride) + " bytes does not fit an image of " +
           size);
  }
}

void check_intrinsics(const Pinhole& camera) {
  if (!std::isfinite(camera.fx + camera.fy + camera.cx + camera.cy) || camera.fx <= 0 ||
      camera.fy <= 0) {
    reject("a camera's intrinsics must be finite, and its focal lengths positive");
  }
}

}  // namespace

void check_time(const std::optional<double>& time_s) {
  if (time_s && !std::isfinite(*time_s)) reject("the frame's time is not finite");
}

void check_argument(const Scan& scan) {
  check_points(scan.points, scan.merged ? limits::kPointsPerCloud : limits::kPointsPerScan);
  check_time(scan.time_s);
  check_pose(scan.world_from_sensor, "world_from_sensor");
  if (scan.lidar >= limits::kLidars) {
    reject("lidars are numbered from 0 to " + std::to_string(limits::kLidars - 1));
  }
  if (!scan.images.empty() && scan.images.data() == nullptr) reject("the scan's images are null");
  for (const CalibratedImage& image : scan.images) {
    check_image(image.image);
    check_intrinsics(image.intrinsics);
    check_pose(image.camera_from_sensor, "camera_from_sensor");
  }
}

void check_argument(const Photo& photo) {
  check_image(photo.image);
  check_time(photo.time_s);
  if (photo.world_from_camera) check_pose(*photo.world_from_camera, "world_from_camera");
}

void check_argument(const Box& region) {
  if (!is_finite(region.min) || !is_finite(region.max)) reject("the region is not finite");
  if (region.empty()) reject("the region's min lies above its max");
}

void check_argument(const Polygon& polygon) {
  if (polygon.rings.empty()) reject("a polygon has no outline");
  for (const Polygon::Ring& ring : polygon.rings) {
    if (ring.size() < 3) reject("a polygon's ring needs at least three corners");
    for (const auto& [x, y] : ring) {
      if (!std::isfinite(x) || !std::isfinite(y)) reject("a polygon's corner is not finite");
    }
  }
}

void check_cloud(const PointView& points, const Pose& world_from_cloud) {
  check_points(points, limits::kPointsPerCloud);
  check_pose(world_from_cloud, "world_from_cloud");
}

}  // namespace changedet
