// Finds a timed pose's columns from their names, which are the only sign of an order not TUM's.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "io/text.hpp"

namespace changedet::io {

/// The column that completes a time in whole seconds, as in a ROS stamp.
struct SubSeconds {
  std::size_t column = 0;
  double per_second = 1e9;
};

/// The defaults are TUM's.
struct PoseColumns {
  std::size_t time = 0;
  std::array<std::size_t, 3> position{1, 2, 3};
  std::array<std::size_t, 4> quaternion{4, 5, 6, 7};  ///< x, y, z, w
  std::optional<SubSeconds> sub_seconds{};
};

/// From a line of `headings`, commented or not, that names `width` columns, a quaternion among
/// them.
std::optional<PoseColumns> find_pose_columns(std::string_view headings, std::size_t width);

/// Empty unless `names` has a quaternion. `first` is the row below, if it has as many cells.
std::optional<PoseColumns> pose_columns_named(const Rows& names, const Rows* first = nullptr);

}  // namespace changedet::io
