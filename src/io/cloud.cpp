#include "io/cloud.hpp"

#include <cstring>

#include "io/file.hpp"

namespace changedet::io {
namespace {

BinLayout layout_by_name(const std::filesystem::path& path) {
  if (lower_case(path.stem().extension().string()) == ".pcd") return BinLayout::nuscenes;
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path().filename();
  return lower_case(folder.string()) == "velodyne_sync" ? BinLayout::nclt : BinLayout::automatic;
}

}  // namespace

PointView Cloud::view() const {
  PointView view = PointView::of(points);
  if (has_intensity) view.intensity_offset = offsetof(CloudPoint, intensity);
  if (has_colour) view.colour_offset = offsetof(CloudPoint, blue);
  return view;
}

void Cloud::transform(const Pose& new_from_file) {
  for (CloudPoint& point : points) {
    const Vec3d in_file = point.position.cast<double>() + origin;
    if (in_file == Vec3d{}) continue;  // "No return" in every frame.
    point.position = (new_from_file * in_file).cast<float>();
  }
  origin = {};
}

bool is_cloud_file(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".bin" || extension == ".pcd" || extension == ".ply";
}

Cloud read_cloud(const std::filesystem::path& path, BinLayout layout, std::size_t max_points) {
  return parse_file(path, [&](std::string_view bytes) {
    const std::string extension = lower_case(path.extension().string());
    if (extension == ".pcd") return parse_pcd(bytes, max_points);
    if (extension == ".ply") return parse_ply(bytes, max_points);
    if (extension != ".bin") fail("not a log folder, nor a .bin, .pcd or .ply cloud");
    return parse_bin(bytes, layout == BinLayout::automatic ? layout_by_name(path) : layout,
                     max_points);
  });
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
