#include "io/poses/slam_poses.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "io/clouds/table.hpp"
#include "io/file.hpp"
#include "io/statistics.hpp"

namespace changedet::io {
namespace {

// About the fixed x, y and z in turn.
Pose from_roll_pitch_yaw(const Vec3d& angles_rad, const Vec3d& position) {
  const Vec3d half = angles_rad / 2;
  return Pose::from_yaw(angles_rad.z, position) *
         Pose::from_quaternion(0, std::sin(half.y), 0, std::cos(half.y)) *
         Pose::from_quaternion(std::sin(half.x), 0, 0, std::cos(half.x));
}

Vec3d three_from(const Rows& rows, std::size_t first) {
  return {rows.finite(first), rows.finite(first + 1), rows.finite(first + 2)};
}

void require_values(const Rows& rows, std::size_t count, const char* form) {
  if (rows.size() != count) rows.fail(std::to_string(rows.size()) + " values; a row is " + form);
}

std::size_t vertex_id(const Rows& rows) {
  constexpr std::uint64_t kIndexBits = (1ULL << 56) - 1;  // GTSAM keeps a letter in the top byte.
  std::uint64_t key = 0;
  const char* end = rows[1].data() + rows[1].size();
  const auto [stop, error] = std::from_chars(rows[1].data(), end, key);
  if (error != std::errc() || stop != end) rows.fail(in_quotes(rows[1]) + " is not a vertex's id");
  return key & kIndexBits;
}

std::optional<Pose> read_vertex(const Rows& rows) {
  const std::string tag = lower_case(rows[0]);
  if (tag == "vertex_se3:quat") {
    require_values(rows, 9, "VERTEX_SE3:QUAT id x y z qx qy qz qw");
    return read_quaternion_pose(rows, {0, {2, 3, 4}, {5, 6, 7, 8}});
  }
  if (tag != "vertex_se2") return std::nullopt;
  require_values(rows, 5, "VERTEX_SE2 id x y yaw");
  const Vec3d flat = three_from(rows, 2);
  require_in_range({flat.x, flat.y, 0}, rows);
  return Pose::from_yaw(flat.z, {flat.x, flat.y, 0});
}

// From the current line on.
std::vector<double> read_4x4(Rows& rows) {
  std::vector<double> matrix;
  for (int line = 0; line < 4; ++line) {
    if (line > 0 ? !rows.next() : rows.size() == 0) rows.fail("the last matrix is incomplete");
    require_values(rows, 4, "one of a 4x4 matrix");
    for (std::size_t i = 0; i < 4; ++i) matrix.push_back(rows.finite(i));
  }
  return matrix;
}

// The 4x4 matrix on the lines below `key`, which is in lower case.
std::optional<Pose> find_matrix(std::string_view text, std::string_view key) {
  for (Rows rows(text); rows.next();) {
    if (lower_case(rows[0]) != key) continue;
    rows.next();
    const std::vector<double> matrix = read_4x4(rows);
    return to_pose(matrix, rows);
  }
  return std::nullopt;
}

}  // namespace

Trajectory parse_g2o(std::string_view text) {
  std::map<std::size_t, Pose> vertices;
  for (Rows rows(text); rows.next();) {
    const std::optional<Pose> pose = read_vertex(rows);
    if (pose && !vertices.emplace(vertex_id(rows), *pose).second) {
      rows.fail("the vertex " + in_quotes(rows[1]) + " is given twice");
    }
  }
  if (vertices.empty()) fail("the graph has no VERTEX_SE3:QUAT or VERTEX_SE2");
  Trajectory trajectory;
  for (const auto& [id, pose] : vertices) {
    trajectory.ids.push_back(id);
    trajectory.poses.push_back(pose);
  }
  return trajectory;
}

Trajectory parse_balm_poses(std::string_view text) {
  Trajectory trajectory;
  Rows rows(text);
  skip_headings(text, rows, "poses");
  do {
    std::vector<double> matrix = read_4x4(rows);
    trajectory.times_s.push_back(to_seconds(std::exchange(matrix.back(), 1)));
    trajectory.poses.push_back(to_pose(matrix, rows));
  } while (rows.next());
  std::vector<double>& times_s = trajectory.times_s;  // Converters leave them all 0 or 1.
  if (std::adjacent_find(times_s.begin(), times_s.end(), std::greater_equal()) != times_s.end())
    times_s.clear();
  return trajectory;
}

Trajectory parse_hba_poses(std::string_view text) {
  Rows rows(text);
  if (rows.next() && rows[0].front() == '{')
    fail("JSON is not read; only rows of x y z qw qx qy qz are");
  return parse_ordered_poses(text, QuaternionOrder::wxyz);
}

Trajectory parse_lio_sam_poses(std::string_view bytes) {
  const Table table = parse_pcd_table(bytes, limits::kPointsPerScan);
  const auto& columns = table.columns;
  if (!columns[kRoll] || !columns[kPitch] || !columns[kYaw]) fail("it lacks roll, pitch or yaw");
  if (table.rows == 0) fail("the file holds no poses");
  Trajectory trajectory;
  bool timed = static_cast<bool>(columns[kTime]);
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Vec3d position{columns[kX][i], columns[kY][i], columns[kZ][i]};
    const Vec3d angles_rad{columns[kRoll][i], columns[kPitch][i], columns[kYaw][i]};
    if (!is_finite(angles_rad) || !(norm(position) < limits::kCoordinateM)) {
      fail("pose " + std::to_string(i) + " is not finite, or is past the limit");
    }
    trajectory.poses.push_back(from_roll_pitch_yaw(angles_rad, position));
    // An ascii PCD rounds Unix times until they repeat.
    timed = timed && std::isfinite(columns[kTime][i]) &&
            (i == 0 || columns[kTime][i] > trajectory.times_s.back());
    if (timed) trajectory.times_s.push_back(columns[kTime][i]);
  }
  if (!timed) trajectory.times_s.clear();
  return trajectory;
}

Trajectory parse_nclt_poses(std::string_view text) {
  Trajectory trajectory;
  Rows rows(text);
  skip_headings(text, rows, "poses");
  do {
    require_values(rows, 7, "microseconds x y z roll pitch yaw");
    if (std::isnan(rows.number(1))) continue;  // The data set's files begin before its first fix.
    const Vec3d position = three_from(rows, 1);
    require_in_range(position, rows);
    append_timed(to_seconds(rows.finite(0)), from_roll_pitch_yaw(three_from(rows, 4), position),
                 rows, trajectory);
  } while (rows.next());
  if (trajectory.poses.empty()) fail("the file holds no poses");
  return trajectory;
}

KeyframePose parse_single_pose(std::string_view text) {
  const Trajectory trajectory = parse_poses(text);
  if (trajectory.poses.size() > 1) fail("a frame's own file must hold one pose");
  if (trajectory.times_s.empty()) return {trajectory.poses[0]};
  return {trajectory.poses[0], trajectory.times_s[0]};
}

KeyframePose parse_hdl_keyframe(std::string_view text) {
  const std::optional<Pose> estimate = find_matrix(text, "estimate");
  if (!estimate) fail("no 'estimate', which is the keyframe's pose");
  for (Rows rows(text); rows.next();) {
    if (lower_case(rows[0]) == "stamp") return {*estimate, rows.finite(1) + rows.finite(2) / 1e9};
  }
  return {*estimate};
}

KeyframePose parse_glim_submap(std::string_view text) {
  const std::optional<Pose> origin = find_matrix(text, "t_world_origin:");
  if (!origin) fail("no 'T_world_origin:', which is the submap's pose");
  KeyframePose submap{*origin};
  std::vector<double> stamps_s;
  for (Rows rows(text); rows.next();) {
    if (lower_case(rows[0]) == "stamp:") stamps_s.push_back(rows.finite(1));
  }
  if (!stamps_s.empty()) submap.time_s = median(stamps_s);  // The origin is the middle scan's.
  // Rays may be drawn from the origin only if the sensor stayed near it.
  constexpr double kOnePlaceM = 0.5;
  for (const char* end : {"t_origin_endpoint_l:", "t_origin_endpoint_r:"}) {
    submap.merged |= norm(find_matrix(text, end).value_or(Pose{}).translation) > kOnePlaceM;
  }
  return submap;
}

}  // namespace changedet::io
