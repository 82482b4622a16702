// What one calibrated image of a scan shows of the map's frame, with the scan's depths.
#pragma once

#include <optional>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/frames.hpp"
#include "changedet/core/results.hpp"

namespace changedet::report {

/// A lidar change as a camera sees it.
struct Silhouette {
  Polygon outline;          ///< Convex, in pixels. It may reach beyond the image.
  Box pixels;               ///< Its bounds within the image; z is 0.
  double framed_share = 0;  ///< Of its bounds, what lies in the image.
  double nearest_m = 0, farthest_m = 0;
};

inline double area_of(const Box& pixels) {
  return pixels.empty() ? 0 : pixels.size().x * pixels.size().y;
}

class CameraView {
 public:
  CameraView(const PointView& points, const CalibratedImage& camera, const Pose& map_from_sensor);

  explicit CameraView(ByteView encoded);
  Bytes encode() const;

  /// Nothing if none of it is in the image.
  std::optional<Silhouette> silhouette_of(const Change& lidar_change) const;

  /// Of the returns within it, the share that are not in front of it.
  double clear_share_of(const Silhouette& silhouette) const;

  /// The lower quartile of the returns in the middle of a rectangle, if there are any. A thin thing
  /// leaves most of them to the background.
  std::optional<double> depth_in(const Box& pixels) const;

  /// In the map's frame.
  Vec3d position_at(const Vec3d& pixel, double depth_m) const;

 private:
  Vec3d project(const Vec3d& in_camera) const;

  Pose camera_from_map_;
  Pinhole intrinsics_;
  Box image_;
  std::vector<Vec3f> returns_;  ///< x, y and depth of the nearest in each small square of pixels.
};

}  // namespace changedet::report
