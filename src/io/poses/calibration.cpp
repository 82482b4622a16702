#include "io/poses/calibration.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "io/file.hpp"
#include "io/poses/poses.hpp"

namespace changedet::io {
namespace {

// The numbers after a key, which may run on over the lines below it.
std::vector<double> read_matrix(const Rows& rows) {
  std::vector<double> matrix;
  const std::string_view key = rows[0];
  const std::size_t colon = key.find(':');
  if (colon != key.npos && colon + 1 < key.size()) {
    const std::optional<double> joined = to_number(key.substr(colon + 1));
    if (!joined || !std::isfinite(*joined))
      rows.fail(in_quotes(key) + " is not a key and a number");
    matrix.push_back(*joined);
  }
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i] != ":" && rows[i] != "=") matrix.push_back(rows.finite(i));
  }
  for (Rows below = rows; matrix.size() < 16 && below.next() && to_number(below[0]);) {
    for (std::size_t i = 0; i < below.size(); ++i) matrix.push_back(below.finite(i));
  }
  if (matrix.size() != 12 && matrix.size() != 16) {
    rows.fail(in_quotes(key) + " has " + std::to_string(matrix.size()) + " values, not 12 or 16");
  }
  return matrix;
}

// P = K [I | t], where t leads from camera 0 to this camera.
CalibratedImage read_projection(const Rows& rows) {
  const std::vector<double> p = read_matrix(rows);
  const Pinhole k{p[0], p[5], p[2], p[6]};
  const double off_form = std::abs(p[4]) + std::abs(p[8]) + std::abs(p[9]) + std::abs(p[10] - 1);
  if (k.fx <= 0 || k.fy <= 0 || off_form > 1e-6)
    rows.fail("P2 is not a rectified camera's projection");
  const Vec3d t{(p[3] - k.cx * p[11]) / k.fx, (p[7] - k.cy * p[11]) / k.fy, p[11]};
  return {{}, k, Pose::from_translation(t)};
}

}  // namespace

Calibration parse_calibration(std::string_view text) {
  std::optional<Pose> camera_from_lidar;
  std::optional<CalibratedImage> colour;
  for (Rows rows(text); rows.next();) {
    const std::string key = lower_case(rows[0].substr(0, rows[0].find(':')));
    if ((key == "tr" && camera_from_lidar) || (key == "p2" && colour)) {
      rows.fail(in_quotes(rows[0]) + " is given twice");
    }
    if (key == "tr") camera_from_lidar = to_pose(read_matrix(rows), rows);
    if (key == "p2") colour = read_projection(rows);
  }
  if (!camera_from_lidar) fail("no 'Tr:' line, which leads from the lidar to camera 0");
  if (colour) colour->camera_from_sensor = colour->camera_from_sensor * *camera_from_lidar;
  return {*camera_from_lidar, colour};
}

}  // namespace changedet::io
