#include "convert.hpp"

#include <cmath>

namespace changedet::capi {
namespace {

ImageView image_from(const changedet_image& image) {
  return {image.data, image.width, image.height, image.stride,
          enum_from(image.format, PixelFormat::bgra16, "the pixel format")};
}

int offset_from(std::int32_t offset, const char* name) {
  if (offset < 0) refuse(std::string(name) + " is negative");
  return offset;
}

}  // namespace

Pose pose_from(const double* matrix, const char* name) {
  const double* last_row = required(matrix, name) + 12;
  const double error = std::abs(last_row[0]) + std::abs(last_row[1]) + std::abs(last_row[2]) +
                       std::abs(last_row[3] - 1);
  if (std::isnan(error) || error > 1e-6) {
    refuse(std::string(name) + " must end in the row 0 0 0 1; is it in column order?");
  }
  return Pose::from_rows(matrix);
}

PointView from_c(const changedet_points& points) {
  if (points.count == 0) refuse("there are no points");
  PointView view{points.data,     points.count,    points.stride,
                 points.x_offset, points.y_offset, points.z_offset};
  const auto type = enum_from(points.intensity_type, CHANGEDET_SCALAR_FLOAT64, "intensity_type");
  if (type != CHANGEDET_SCALAR_NONE) {
    view.intensity_offset = offset_from(points.intensity_offset, "intensity_offset");
    view.intensity_type = static_cast<ScalarType>(type - CHANGEDET_SCALAR_FLOAT32);
  }
  if (points.has_colour != 0)
    view.colour_offset = offset_from(points.colour_offset, "colour_offset");
  return view;
}

Scan from_c(const changedet_scan& scan, std::vector<CalibratedImage>& images) {
  for (std::size_t i = 0; i < scan.image_count; ++i) {
    const changedet_calibrated_image& given = required(scan.images, "images")[i];
    images.push_back({image_from(given.image),
                      {given.fx, given.fy, given.cx, given.cy},
                      pose_from(given.camera_from_sensor, "camera_from_sensor")});
  }
  return {from_c(scan.points), pose_from(scan.world_from_sensor, "world_from_sensor"), images,
          scan.lidar};
}

Photo from_c(const changedet_photo& photo) {
  if (photo.world_from_camera == nullptr) return {image_from(photo.image)};
  return {image_from(photo.image), pose_from(photo.world_from_camera, "world_from_camera")};
}

Box from_c(const changedet_box& box) {
  return {{box.min[0], box.min[1], box.min[2]}, {box.max[0], box.max[1], box.max[2]}};
}

changedet_box to_c(const Box& box) {
  return {{box.min.x, box.min.y, box.min.z}, {box.max.x, box.max.y, box.max.z}};
}

changedet_image to_c(const Image& image) {
  const ImageView view = image.view();
  return {view.data, view.width, view.height, view.stride, static_cast<int>(view.format)};
}

changedet_change to_c(const Change& change) {
  return {change.id,
          static_cast<int>(change.kind),
          static_cast<int>(change.sensor),
          to_c(change.box),
          change.confidence,
          change.frame};
}

std::vector<changedet_change> to_c(const std::vector<Change>& changes) {
  std::vector<changedet_change> converted;
  converted.reserve(changes.size());
  for (const Change& change : changes) converted.push_back(to_c(change));
  return converted;
}

}  // namespace changedet::capi

changedet_points changedet_points_xyz(const void* data, size_t count, size_t stride) {
  return {data, count, stride, 0, 4, 8, CHANGEDET_SCALAR_NONE, 0, 0, 0};
}
