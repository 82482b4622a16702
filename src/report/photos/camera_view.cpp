#include "report/photos/camera_view.hpp"

#include <algorithm>

#include "changedet/core/change_footprint.hpp"

namespace changedet::report {
namespace {

constexpr double kNearPlaneM = 0.1;

/// The ends of the edges of a change's prism, cut off at the camera's near plane.
std::vector<Vec3d> corners_in_front(const Change& change, const Pose& camera_from_map) {
  const Polygon::Ring ring = footprint_or_box(change);
  const auto corner = [&](std::size_t i, double z) {
    return camera_from_map * Vec3d{ring[i % ring.size()][0], ring[i % ring.size()][1], z};
  };
  std::vector<Vec3d> corners;
  const auto add_edge = [&](const Vec3d& from, const Vec3d& to) {
    if (from.z >= kNearPlaneM) corners.push_back(from);
    if ((from.z < kNearPlaneM) != (to.z < kNearPlaneM))
      corners.push_back(from + (to - from) * ((kNearPlaneM - from.z) / (to.z - from.z)));
  };
  const double bottom = change.box.min.z, top = change.box.max.z;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    add_edge(corner(i, bottom), corner(i + 1, bottom));
    add_edge(corner(i, top), corner(i + 1, top));
    add_edge(corner(i, bottom), corner(i, top));
  }
  return corners;
}

/// By Andrew's monotone chain.
Polygon::Ring convex_hull(Polygon::Ring points) {
  std::sort(points.begin(), points.end());
  Polygon::Ring hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t start = hull.size();
    for (const auto& point : points) {
      while (hull.size() >= start + 2) {
        const auto &a = hull[hull.size() - 2], &b = hull.back();
        if ((b[0] - a[0]) * (point[1] - a[1]) > (b[1] - a[1]) * (point[0] - a[0])) break;
        hull.pop_back();
      }
      hull.push_back(point);
    }
    hull.pop_back();
    std::reverse(points.begin(), points.end());
  }
  return hull;
}

}  // namespace

CameraView::CameraView(const PointView& points, const CalibratedImage& camera,
                       const Pose& map_from_sensor)
    : camera_from_map_(camera.camera_from_sensor * map_from_sensor.inverse()),
      intrinsics_(camera.intrinsics),
      image_{{}, {1.0 * camera.image.width, 1.0 * camera.image.height, 0}} {
  constexpr int kSquaresASide = 160;
  const int side = std::max(camera.image.width, camera.image.height) / kSquaresASide + 1;
  const int columns = camera.image.width / side + 1;
  returns_.resize(static_cast<std::size_t>(columns) * (camera.image.height / side + 1));
  for (std::size_t i = 0; i < points.count; ++i) {
    const Vec3f position = points.position(i);
    const Vec3d in_camera = camera.camera_from_sensor * position.cast<double>();
    if (in_camera.z < kNearPlaneM || position == Vec3f{}) continue;
    const Vec3d pixel = project(in_camera);
    if (!image_.contains(pixel)) continue;
    Vec3f& kept =
        returns_[static_cast<int>(pixel.y) / side * columns + static_cast<int>(pixel.x) / side];
    if (kept.z == 0 || in_camera.z < kept.z)
      kept = Vec3d{pixel.x, pixel.y, in_camera.z}.cast<float>();
  }
  returns_.erase(std::remove(returns_.begin(), returns_.end(), Vec3f{}), returns_.end());
}

CameraView::CameraView(ByteView encoded) {
  ByteReader in(encoded, "camera view");
  camera_from_map_ = in.get<Pose>();
  intrinsics_ = in.get<Pinhole>();
  image_ = in.get<Box>();
  returns_ = in.get_all<Vec3f>();
}

Bytes CameraView::encode() const {
  ByteWriter out;
  out.put(camera_from_map_);
  out.put(intrinsics_);
  out.put(image_);
  out.put_all(returns_);
  return out.take();
}

// The calibration has pixel centres at whole coordinates, and a box has their corners there.
Vec3d CameraView::project(const Vec3d& in_camera) const {
  const auto& [fx, fy, cx, cy] = intrinsics_;
  return {fx * in_camera.x / in_camera.z + cx + 0.5, fy * in_camera.y / in_camera.z + cy + 0.5, 0};
}

Vec3d CameraView::position_at(const Vec3d& pixel, double depth_m) const {
  const auto& [fx, fy, cx, cy] = intrinsics_;
  const Vec3d ray{(pixel.x - cx - 0.5) / fx, (pixel.y - cy - 0.5) / fy, 1};
  return camera_from_map_.inverse() * (ray * depth_m);
}

std::optional<Silhouette> CameraView::silhouette_of(const Change& lidar_change) const {
  Box bounds, in_camera;
  Polygon::Ring corners;
  for (const Vec3d& corner : corners_in_front(lidar_change, camera_from_map_)) {
    const Vec3d pixel = project(corner);
    corners.push_back({pixel.x, pixel.y});
    bounds.extend(pixel);
    in_camera.extend(corner);
  }
  const Box pixels = bounds.within(image_);
  if (area_of(pixels) < 1) return std::nullopt;
  return Silhouette{{{convex_hull(std::move(corners))}},
                    pixels,
                    area_of(pixels) / area_of(bounds),
                    in_camera.min.z,
                    in_camera.max.z};
}

double CameraView::clear_share_of(const Silhouette& silhouette) const {
  constexpr double kMarginM = 0.5;
  int within = 0, clear = 0;
  for (const auto& [x, y, depth_m] : returns_) {
    if (!silhouette.pixels.contains({x, y, 0}) || !silhouette.outline.contains({x, y, 0})) continue;
    ++within;
    clear += static_cast<int>(depth_m > silhouette.nearest_m - kMarginM);
  }
  // Against the sky, where something has gone, there are none.
  return (clear + 0.5) / (within + 1);
}

std::optional<double> CameraView::depth_in(const Box& pixels) const {
  const Box middle{pixels.centre() - pixels.size() / 4, pixels.centre() + pixels.size() / 4};
  std::vector<float> depths;
  for (const auto& [x, y, depth_m] : returns_) {
    if (middle.contains({x, y, 0})) depths.push_back(depth_m);
  }
  if (depths.empty()) return std::nullopt;
  const auto quartile = depths.begin() + static_cast<std::ptrdiff_t>(depths.size() / 4);
  std::nth_element(depths.begin(), quartile, depths.end());
  return *quartile;
}

}  // namespace changedet::report
