// Point clouds from files: KITTI, nuScenes and NCLT `.bin`, PCD, PLY, LAS, LAZ, XYZ and PTS.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "changedet/core/limits.hpp"
#include "changedet/core/point_view.hpp"
#include "changedet/core/pose.hpp"
#include "io/clouds/crs.hpp"

namespace changedet::io {

inline constexpr char kCloudExtensions[] = ".bin, .pcd, .ply, .las, .laz, .xyz or .pts";
inline constexpr char kGlimPoints[] = "points_compact.bin";

struct CloudPoint {
  Vec3f position;
  float intensity = 0;
  float time = 0;  ///< From the cloud's `time_origin`, in the file's unit.
  std::uint8_t blue = 0, green = 0, red = 0;
};

struct Cloud {
  std::vector<CloudPoint> points;  ///< In the file's order, invalid ones included.
  /// Add this to a position to get the file's coordinates. It is zero unless those are too large
  /// for a float, as UTM's are.
  Vec3d origin;
  bool has_intensity = false;
  bool has_colour = false;
  bool has_time = false;
  double time_origin = 0;
  StatedUnits units;         ///< By its coordinate system. The points are as in the file.
  std::size_t withheld = 0;  ///< Points that the file marks as deleted or as noise. They are NaN.

  PointView view() const;

  /// Up to `most` returns from all over the cloud, in the file's coordinates.
  std::vector<Vec3d> sample(std::size_t most) const;

  /// Multiplies every coordinate, as a change of unit does.
  void scale(double factor) { scale(factor, factor); }
  void scale(double horizontal, double vertical);

  /// Moves the points into another frame, in double precision, and zeroes `origin`.
  void transform(const Pose& new_from_file);
};

/// A `.bin` file has no header. `automatic` goes by its name, its folder and its numbers.
enum class BinLayout { automatic, kitti, nuscenes, nclt, xyz };

/// Resolves `automatic` where the file's name or folder tells.
BinLayout layout_by_name(const std::filesystem::path& path, BinLayout layout);

bool is_cloud_file(const std::filesystem::path& path);

/// Every failure is an `Error` that names the file.
Cloud read_cloud(const std::filesystem::path& path, BinLayout layout = BinLayout::automatic,
                 std::size_t max_points = limits::kPointsPerCloud);

/// SemanticKITTI: for each point, its class in the low 16 bits and its instance in the high.
std::vector<std::uint32_t> read_labels(const std::filesystem::path& path, std::size_t point_count);

Cloud parse_bin(std::string_view bytes, BinLayout layout, std::size_t max_points);
Cloud parse_pcd(std::string_view bytes, std::size_t max_points);
Cloud parse_ply(std::string_view bytes, std::size_t max_points);
Cloud parse_las(std::string_view bytes, std::size_t max_points);
Cloud parse_xyz(std::string_view text, std::size_t max_points);

/// The VIEWPOINT in a PCD's header.
Pose parse_pcd_viewpoint(std::string_view bytes);

}  // namespace changedet::io
