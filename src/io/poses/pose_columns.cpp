#include "io/poses/pose_columns.hpp"

#include <algorithm>
#include <string>

#include "io/file.hpp"

namespace changedet::io {
namespace {

template <class Predicate>
std::optional<std::size_t> find_column(const Rows& names, const Predicate& matches) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty() && matches(names[i])) return i;
  }
  return std::nullopt;
}

std::string_view stem_of(std::string_view name) { return name.substr(0, name.size() - 1); }

// The columns whose names differ from `like` only in ending with x, y and z.
std::optional<std::array<std::size_t, 3>> find_axes(const Rows& names, std::string_view like) {
  std::array<std::size_t, 3> axes{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string wanted = std::string(stem_of(like)) + "xyz"[axis];
    const auto column = find_column(names, [&](std::string_view name) { return name == wanted; });
    if (!column) return std::nullopt;
    axes[axis] = *column;
  }
  return axes;
}

// A column of text, such as "section" or "time_of_day", is passed over if `first` shows it.
std::optional<std::size_t> find_time(const Rows& names, const Rows* first = nullptr) {
  const auto is_text = [&](std::size_t i) {
    return first != nullptr && !to_number((*first)[i]) && !is_error_cell((*first)[i]);
  };
  for (const std::string_view word : {"stamp", "time", "sec", "t"}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const bool named =
          word == "t" ? names[i] == "t" || names[i] == "ts" : names[i].find(word) != word.npos;
      if (named && !is_text(i)) return i;
    }
  }
  return first != nullptr ? find_time(names) : std::nullopt;
}

// What is left of a name such as "stamp.nanosec" without one of these endings: "stamp.".
std::optional<std::string_view> before_unit(std::string_view name,
                                            std::initializer_list<std::string_view> units) {
  for (const std::string_view unit : units) {
    const std::size_t start = name.size() - std::min(name.size(), unit.size());
    if (name.substr(start) == unit) return name.substr(0, start);
  }
  return std::nullopt;
}

// Pairs "stamp.nanosec" with "stamp.sec" or "stamp", and a bare "nsec" with whichever is the time.
std::optional<std::size_t> find_whole_seconds(const Rows& names, std::string_view stem) {
  const auto column = find_column(names, [&](std::string_view name) {
    return before_unit(name, {"seconds", "second", "secs", "sec", "s"}) == stem || name == stem ||
           name == stem_of(stem);
  });
  return column || !stem.empty() ? column : find_time(names);
}

void find_split_time(const Rows& names, PoseColumns& columns) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto nano = before_unit(
        names[i], {"nanoseconds", "nanosecs", "nanosec", "nanos", "nsecs", "nsec", "ns"});
    const auto micro = before_unit(names[i], {"microseconds", "microsec", "usecs", "usec", "us"});
    if (!nano && !micro) continue;
    const auto seconds = find_whole_seconds(names, nano ? *nano : *micro);
    if (!seconds || seconds == i) continue;
    columns.time = *seconds;
    columns.sub_seconds = SubSeconds{i, nano ? 1e9 : 1e6};
    return;
  }
}

}  // namespace

std::optional<PoseColumns> pose_columns_named(const Rows& names, const Rows* first) {
  const auto w = find_column(
      names, [&](std::string_view name) { return name.back() == 'w' && find_axes(names, name); });
  if (!w) return std::nullopt;
  const auto x = find_column(names, [&](std::string_view name) {
    return name.back() == 'x' && stem_of(name) != stem_of(names[*w]) && find_axes(names, name);
  });
  const auto time = find_time(names, first);
  if (!x || !time) names.fail("name the columns: time x y z qx qy qz qw, in any order");
  const auto vector = *find_axes(names, names[*w]);
  PoseColumns columns{*time, *find_axes(names, names[*x]), {vector[0], vector[1], vector[2], *w}};
  find_split_time(names, columns);
  return columns;
}

std::optional<PoseColumns> find_pose_columns(std::string_view headings, std::size_t width) {
  const std::string text = bare_names(headings);
  for (Rows names(text); names.next();) {
    const auto columns = pose_columns_named(names);
    if (!columns) continue;
    if (names.size() == width) return columns;
    // A remark such as "format: t x y z qx qy qz qw" is harmless only if it gives TUM's order.
    const std::size_t x = columns->position[0];
    if (x < columns->time || columns->quaternion[0] != x + 3 || columns->quaternion[3] != x + 6) {
      names.fail(std::to_string(names.size()) + " column names, for rows of " +
                 std::to_string(width));
    }
  }
  return std::nullopt;
}

}  // namespace changedet::io
