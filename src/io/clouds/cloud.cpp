#include "io/clouds/cloud.hpp"

#include <cstring>

#include "io/file.hpp"
#include "io/statistics.hpp"

namespace changedet::io {
namespace {

struct CloudFormat {
  std::string_view extension;
  Cloud (*parse)(std::string_view bytes, std::size_t max_points);
};

// `.bin` needs its layout too.
constexpr CloudFormat kCloudFormats[] = {{".pcd", parse_pcd}, {".ply", parse_ply},
                                         {".las", parse_las}, {".laz", parse_las},
                                         {".xyz", parse_xyz}, {".pts", parse_xyz}};

const CloudFormat* find_cloud_format(const std::filesystem::path& path) {
  for (const CloudFormat& format : kCloudFormats) {
    if (extension_of(path) == format.extension) return &format;
  }
  return nullptr;
}

// GLIM keeps a submap's intensities, as floats, in a file beside its points.
void take_glim_intensities(const std::filesystem::path& points_file, Cloud& cloud) {
  const std::filesystem::path file = points_file.parent_path() / "intensities_compact.bin";
  if (points_file.filename() != kGlimPoints || !std::filesystem::exists(file)) return;
  parse_file(file, [&](std::string_view bytes) {
    if (bytes.size() != cloud.points.size() * sizeof(float)) fail("not one float for each point");
    for (std::size_t i = 0; i < cloud.points.size(); ++i) {
      std::memcpy(&cloud.points[i].intensity, &bytes[i * sizeof(float)], sizeof(float));
    }
  });
  cloud.has_intensity = true;
}

}  // namespace

PointView Cloud::view() const {
  PointView view = PointView::of(points);
  if (has_intensity) view.intensity_offset = offsetof(CloudPoint, intensity);
  if (has_colour) view.colour_offset = offsetof(CloudPoint, blue);
  if (has_time) view.time_offset = offsetof(CloudPoint, time);
  view.time_origin = time_origin;
  return view;
}

std::vector<Vec3d> Cloud::sample(std::size_t most) const {
  std::vector<Vec3d> returns;
  returns.reserve(std::min(points.size(), most));
  for (const std::size_t i : sample_indices(points.size(), most)) {
    const Vec3d p = points[i].position.cast<double>() + origin;
    if (is_finite(p) && p != Vec3d{}) returns.push_back(p);
  }
  return returns;
}

void Cloud::scale(double horizontal, double vertical) {
  if (horizontal == 1 && vertical == 1) return;
  const auto scaled = [&](const Vec3d& p) {
    return Vec3d{p.x * horizontal, p.y * horizontal, p.z * vertical};
  };
  for (CloudPoint& point : points)
    point.position = scaled(point.position.cast<double>()).cast<float>();
  origin = scaled(origin);
}

void Cloud::transform(const Pose& new_from_file) {
  for (CloudPoint& point : points) {
    const Vec3d in_file = point.position.cast<double>() + origin;
    if (in_file == Vec3d{}) continue;  // "No return" in every frame.
    point.position = (new_from_file * in_file).cast<float>();
  }
  origin = {};
}

BinLayout layout_by_name(const std::filesystem::path& path, BinLayout layout) {
  if (layout != BinLayout::automatic) return layout;
  if (extension_of(path.stem()) == ".pcd") return BinLayout::nuscenes;
  if (path.filename() == kGlimPoints) return BinLayout::xyz;
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path().filename();
  return lower_case(folder.string()) == "velodyne_sync" ? BinLayout::nclt : BinLayout::automatic;
}

bool is_cloud_file(const std::filesystem::path& path) {
  return extension_of(path) == ".bin" || find_cloud_format(path) != nullptr;
}

Cloud read_cloud(const std::filesystem::path& path, BinLayout layout, std::size_t max_points) {
  Cloud cloud = parse_file(path, [&](std::string_view bytes) {
    if (const CloudFormat* format = find_cloud_format(path))
      return format->parse(bytes, max_points);
    if (extension_of(path) != ".bin")
      fail("not a log folder, nor a cloud: " + std::string(kCloudExtensions));
    return parse_bin(bytes, layout_by_name(path, layout), max_points);
  });
  take_glim_intensities(path, cloud);
  return cloud;
}

std::vector<std::uint32_t> read_labels(const std::filesystem::path& path, std::size_t point_count) {
  return parse_file(path, [&](std::string_view bytes) {
    if (bytes.size() != point_count * sizeof(std::uint32_t)) {
      fail(std::to_string(bytes.size()) + " bytes are not one 4-byte label for each of " +
           std::to_string(point_count) + " points");
    }
    std::vector<std::uint32_t> labels(point_count);
    std::memcpy(labels.data(), bytes.data(), bytes.size());
    return labels;
  });
}

}  // namespace changedet::io
