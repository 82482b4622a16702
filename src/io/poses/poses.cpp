#include "io/poses/poses.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "changedet/core/limits.hpp"
#include "io/file.hpp"
#include "io/named_table.hpp"
#include "io/poses/slerp.hpp"
#include "io/statistics.hpp"

namespace changedet::io {
namespace {

constexpr double kRounding = 0.02;  // What two printed decimals leave of a unit length.

void require_width(const Rows& rows, std::size_t width) {
  if (rows.size() == width) return;
  rows.fail(std::to_string(rows.size()) + " values, where the first row has " +
            std::to_string(width));
}

double read_time(const Rows& rows, const PoseColumns& columns) {
  const double time_s = to_seconds(rows.finite(columns.time));
  if (!columns.sub_seconds || time_s != std::floor(time_s)) return time_s;
  const double part_s = rows.finite(columns.sub_seconds->column) / columns.sub_seconds->per_second;
  return part_s < 1 ? time_s + part_s : part_s;  // Some files give the whole time in both units.
}

void require_follows(const Trajectory& trajectory, double time_s, const Pose& pose,
                     const Rows& rows) {
  if (trajectory.poses.empty() || time_s > trajectory.times_s.back()) return;
  if (time_s < trajectory.times_s.back()) rows.fail("the time goes backwards");
  const Pose step = trajectory.poses.back().inverse() * pose;
  if (norm(step.translation) > 1e-3 || step.angle_rad() > 1e-3) {
    rows.fail("another pose at the same time as the last; the times need more digits");
  }
}

Trajectory read_timed_poses(Rows& rows, const PoseColumns& columns) {
  Trajectory trajectory;
  const std::size_t width = rows.size();
  do {
    require_width(rows, width);
    const double time_s = read_time(rows, columns);
    append_timed(time_s, read_quaternion_pose(rows, columns), rows, trajectory);
  } while (rows.next());
  return trajectory;
}

// Rows of `time x y z` and a quaternion, or the same without the time.
Trajectory read_unnamed_quaternions(Rows& rows, QuaternionOrder order) {
  const std::size_t width = rows.size(), x = width - 7, q = x + 3;
  PoseColumns columns{0, {x, x + 1, x + 2}, {q, q + 1, q + 2, q + 3}};
  if (order == QuaternionOrder::wxyz) columns.quaternion = {q + 1, q + 2, q + 3, q};
  Trajectory trajectory;
  if (x > 0) {
    trajectory = read_timed_poses(rows, columns);
  } else {
    do {
      require_width(rows, width);
      trajectory.poses.push_back(read_quaternion_pose(rows, columns));
    } while (rows.next());
  }
  trajectory.order_assumed = order == QuaternionOrder::automatic;
  return trajectory;
}

// No row of a rotation is zero, so a matrix's fourth line cannot be taken for the next one's first.
bool is_bottom_row(const double* row) {
  return norm(Vec3d{row[0], row[1], row[2]}) + std::abs(row[3] - 1) < 1e-6;
}

Trajectory read_matrices(Rows& rows) {
  Trajectory trajectory;
  const std::size_t width = rows.size();
  std::vector<double> matrix;
  do {
    require_width(rows, width);
    for (std::size_t i = 0; i < width; ++i) matrix.push_back(rows.finite(i));
    if (matrix.size() == 4 && is_bottom_row(matrix.data())) matrix.clear();
    if (matrix.size() < 12) continue;
    trajectory.poses.push_back(to_pose(matrix, rows));
    matrix.clear();
  } while (rows.next());
  if (!matrix.empty() || trajectory.poses.empty()) rows.fail("the last matrix is incomplete");
  return trajectory;
}

}  // namespace

void require_in_range(const Vec3d& position, const Rows& rows) {
  const Vec3d& p = position;
  if (std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) > limits::kCoordinateM) {
    rows.fail("the position is past the limit of " +
              std::to_string(static_cast<long>(limits::kCoordinateM)) + " m");
  }
}

std::string_view skip_headings(std::string_view text, Rows& rows, const char* what) {
  std::string_view headings;
  while (rows.next()) {
    headings = text.substr(0, rows[0].data() - text.data());
    if (!rows.is_heading()) return headings;
  }
  fail(std::string("the file holds no ") + what);
}

void append_timed(double time_s, const Pose& pose, const Rows& rows, Trajectory& trajectory) {
  require_follows(trajectory, time_s, pose, rows);
  trajectory.times_s.push_back(time_s);
  trajectory.poses.push_back(pose);
}

Pose to_pose(const std::vector<double>& matrix, const Rows& rows) {
  if (matrix.size() == 16 && !is_bottom_row(&matrix[12])) {
    rows.fail("a 4x4 matrix must be row-major and end with 0 0 0 1");
  }
  const Pose pose = Pose::from_rows(matrix.data());
  if (!pose.is_rigid(kRounding)) rows.fail("the matrix is not a rotation and a translation");
  require_in_range(pose.translation, rows);
  return pose.orthonormalised();
}

Pose read_quaternion_pose(const Rows& rows, const PoseColumns& columns) {
  const auto vector_at = [&](const auto& column) {
    return Vec3d{rows.finite(column[0]), rows.finite(column[1]), rows.finite(column[2])};
  };
  const Vec3d position = vector_at(columns.position), v = vector_at(columns.quaternion);
  const double w = rows.finite(columns.quaternion[3]);
  if (std::abs(std::hypot(norm(v), w) - 1) > kRounding) {
    rows.fail("the quaternion's length is not 1");
  }
  require_in_range(position, rows);
  return Pose::from_quaternion(v.x, v.y, v.z, w, position);
}

Trajectory parse_poses(std::string_view text) {
  return parse_ordered_poses(text, QuaternionOrder::automatic);
}

Trajectory parse_ordered_poses(std::string_view text, QuaternionOrder order) {
  std::optional<PoseColumns> columns;
  auto table = find_named_table(text, [&](const Rows& names, const Rows& first) {
    columns = pose_columns_named(names, &first);
    return columns.has_value();
  });
  if (table && columns) return read_timed_poses(*table, *columns);
  Rows rows(text);
  const std::string_view headings = skip_headings(text, rows, "poses");
  const std::optional<PoseColumns> named = find_pose_columns(headings, rows.size());
  if (named) return read_timed_poses(rows, *named);
  if (rows.size() == 8 || (rows.size() == 7 && order != QuaternionOrder::automatic)) {
    return read_unnamed_quaternions(rows, order);
  }
  if (rows.size() == 4 || rows.size() == 12 || rows.size() == 16) return read_matrices(rows);
  rows.fail(std::to_string(rows.size()) +
            " values; a pose has 12 or 16 (a matrix), 8 (time x y z qx qy qz qw) or, with "
            "--quaternion, 7");
}

std::vector<double> parse_times(std::string_view text) {
  Rows rows(text);
  skip_headings(text, rows, "times");
  std::vector<double> times_s;
  do {
    if (rows.size() != 1) rows.fail("a row must hold one time, in seconds");
    times_s.push_back(to_seconds(rows.finite(0)));
  } while (rows.next());
  return times_s;
}

double to_seconds(double time) {
  return time / (time > 1e17 ? 1e9 : time > 1e14 ? 1e6 : time > 1e11 ? 1e3 : 1);
}

Interpolator::Interpolator(const Trajectory& trajectory) : trajectory_(trajectory) {
  std::vector<double> steps_s;
  for (std::size_t i = 1; i < trajectory.times_s.size(); ++i) {
    steps_s.push_back(trajectory.times_s[i] - trajectory.times_s[i - 1]);
  }
  longest_step_s_ = std::max(longest_step_s_, 10 * median(steps_s));
}

std::optional<Pose> Interpolator::at(double time_s) const {
  constexpr double kSameTimeS = 1e-3, kStandingStillM = 0.5;
  const std::vector<Pose>& poses = trajectory_.poses;
  const std::vector<double>& times_s = trajectory_.times_s;
  const std::size_t next =
      std::lower_bound(times_s.begin(), times_s.end(), time_s) - times_s.begin();
  if (next > 0 && next < poses.size()) {
    const double step_s = times_s[next] - times_s[next - 1];
    const double moved_m = norm(poses[next].translation - poses[next - 1].translation);
    if (step_s <= longest_step_s_ || moved_m < kStandingStillM) {
      return slerp(poses[next - 1], poses[next], (time_s - times_s[next - 1]) / step_s);
    }
  }
  if (next < poses.size() && times_s[next] - time_s < kSameTimeS) return poses[next];
  if (next > 0 && time_s - times_s[next - 1] < kSameTimeS) return poses[next - 1];
  return std::nullopt;
}

}  // namespace changedet::io
