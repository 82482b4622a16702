#include "io/pose_columns.hpp"

#include <algorithm>
#include <string>

#include "io/file.hpp"
#include "io/text.hpp"

namespace changedet::io {
namespace {

// In lower case, without comment marks, and without units such as "[m]".
std::string bare_names(std::string_view headings) {
  std::string names;
  bool in_unit = false;
  for (const char c : lower_case(headings)) {
    in_unit = c == '[' || c == '(' || (in_unit && c != '\n' && c != '\r');
    if (!in_unit && c != '#' && c != '%') names += c;
    in_unit = in_unit && c != ']' && c != ')';
  }
  return names;
}

template <class Predicate>
std::optional<std::size_t> find_column(const Rows& names, const Predicate& matches) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (matches(names[i])) return i;
  }
  return std::nullopt;
}

std::string_view stem_of(std::string_view name) { return name.substr(0, name.size() - 1); }

// The columns whose names differ from column `like`'s only in ending with x, y and z.
std::optional<std::array<std::size_t, 3>> find_axes(const Rows& names, std::size_t like) {
  std::array<std::size_t, 3> axes{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string wanted = std::string(stem_of(names[like])) + "xyz"[axis];
    const auto column = find_column(names, [&](std::string_view name) { return name == wanted; });
    if (!column) return std::nullopt;
    axes[axis] = *column;
  }
  return axes;
}

std::optional<std::size_t> find_time(const Rows& names) {
  for (const char* word : {"stamp", "time", "sec"}) {
    const auto column = find_column(names, [&](auto name) { return name.find(word) != name.npos; });
    if (column) return column;
  }
  return find_column(names, [](std::string_view name) { return name == "t" || name == "ts"; });
}

std::optional<PoseColumns> columns_named(const Rows& names) {
  const auto w = find_column(names, [](std::string_view name) {
    return name.back() == 'w' && name.find("yaw") == name.npos;
  });
  const auto vector = w ? find_axes(names, *w) : std::nullopt;
  if (!vector) return std::nullopt;
  const auto x = find_column(names, [&](std::string_view name) {
    return name.back() == 'x' && name != "index" && name != "idx" &&
           stem_of(name) != stem_of(names[*w]);
  });
  const auto position = x ? find_axes(names, *x) : std::nullopt;
  const auto time = find_time(names);
  if (!position || !time) names.fail("name the columns: time x y z qx qy qz qw, in any order");
  return PoseColumns{*time, *position, {(*vector)[0], (*vector)[1], (*vector)[2], *w}};
}

}  // namespace

std::optional<PoseColumns> find_pose_columns(std::string_view headings, std::size_t width) {
  const std::string text = bare_names(headings);
  for (Rows names(text); names.next();) {
    const auto columns = columns_named(names);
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
