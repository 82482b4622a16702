// Trajectories and frame times from text: KITTI matrices and TUM rows.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "changedet/core/pose.hpp"
#include "io/log_options.hpp"
#include "io/poses/pose_columns.hpp"
#include "io/text.hpp"

namespace changedet::io {

struct Trajectory {
  std::vector<Pose> poses;
  std::vector<double> times_s{};   ///< Rising; empty for KITTI matrices, which have none.
  std::vector<std::size_t> ids{};  ///< Rising; empty where a pose's number is its row's.
  bool order_assumed = false;      ///< Nothing said where the quaternions have their w.
};

/// Rows of 12 or 16 numbers, matrices of three or four lines, or `time x y z qx qy qz qw`, in
/// any order and among other columns if a header names them.
Trajectory parse_poses(std::string_view text);

/// The same, with `order` for quaternions that have no header. With it, rows may lack the time.
Trajectory parse_ordered_poses(std::string_view text, QuaternionOrder order);

/// One time a row, in seconds.
std::vector<double> parse_times(std::string_view text);

/// A Unix time may be in seconds, milliseconds, microseconds or nanoseconds: its size tells.
double to_seconds(double time);

/// A trajectory's pose at any time.
class Interpolator {
 public:
  explicit Interpolator(const Trajectory& trajectory);

  /// Empty before the first pose, after the last, and where the robot moved during a drop-out.
  std::optional<Pose> at(double time_s) const;

 private:
  const Trajectory& trajectory_;
  double longest_step_s_ = 1;
};

/// Leaves `rows` on the first row of numbers, and gives the text above it.
std::string_view skip_headings(std::string_view text, Rows& rows, const char* what);

void require_in_range(const Vec3d& position, const Rows& rows);

/// Throws unless the time follows the last.
void append_timed(double time_s, const Pose& pose, const Rows& rows, Trajectory& trajectory);

Pose read_quaternion_pose(const Rows& rows, const PoseColumns& columns);

/// From a row-major 3x4 or 4x4 matrix, with its rounding removed. `rows` is for errors.
Pose to_pose(const std::vector<double>& matrix, const Rows& rows);

}  // namespace changedet::io
