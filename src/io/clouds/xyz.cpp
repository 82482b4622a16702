// Clouds as plain rows: `.xyz`, and Leica's `.pts`, in which a count leads each block of points.
#include <algorithm>
#include <utility>

#include "io/clouds/points.hpp"
#include "io/file.hpp"
#include "io/named_table.hpp"

namespace changedet::io {
namespace {

Field named_field(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
      {"easting", "x"}, {"east", "x"},      {"northing", "y"}, {"north", "y"}, {"elevation", "z"},
      {"height", "z"},  {"i", "intensity"}, {"r", "red"},      {"g", "green"}, {"b", "blue"}};
  name.remove_prefix(std::min(name.find_first_not_of('/'), name.size()));  // CloudCompare's "//X".
  for (const auto& [alias, meaning] : kAliases) {
    if (name == alias) name = meaning;
  }
  return {std::string(name), Scalar::u8};  // The type is for colours, which run to 255.
}

Fields named_fields(const Rows& names) {
  Fields fields;
  for (std::size_t i = 0; i < names.size(); ++i) fields.push_back(named_field(names[i]));
  return fields;
}

std::size_t column_of(Role role, const Fields& fields) {
  const auto has_role = [&](const Field& field) { return role_of(field) == role; };
  return std::find_if(fields.begin(), fields.end(), has_role) - fields.begin();
}

bool names_axes(const Fields& fields) {
  return std::max({column_of(kX, fields), column_of(kY, fields), column_of(kZ, fields)}) <
         fields.size();
}

// From a line of `headings` that names the axes, but is not laid out as the rows are.
std::optional<Fields> find_named_fields(std::string_view headings, const Rows& rows) {
  const std::string text = bare_names(headings);
  for (Rows names(text); names.next();) {
    const Fields fields = named_fields(names);
    if (!names_axes(fields)) continue;
    if (fields.size() == rows.size()) return fields;
    // A remark such as "format: x y z", or a later name with a space in it, leaves the usual order.
    const std::size_t x = column_of(kX, fields);
    const bool usual = (x == 0 || names[x - 1].back() == ':') && column_of(kY, fields) == x + 1 &&
                       column_of(kZ, fields) == x + 2;
    if (!usual || fields.size() < rows.size()) {
      names.fail(std::to_string(fields.size()) + " column names, for rows of " +
                 std::to_string(rows.size()));
    }
  }
  return std::nullopt;
}

// Rows have no fixed width here, so "691,234.5 5,334,567.5 512.2" would pass for six values.
void require_ungrouped_digits(const Rows& row) {
  bool bare_comma = false, other = false;
  for (std::size_t i = 1; i < row.size(); ++i) {
    const char* end = row[i - 1].data() + row[i - 1].size();
    const bool is_bare = row[i].data() == end + 1 && *end == ',';
    bare_comma = bare_comma || (is_bare && std::min(row[i].find('.'), row[i].size()) == 3);
    other = other || (!is_bare && to_number(row[i - 1]) && to_number(row[i]));
  }
  if (bare_comma && other) row.fail("its numbers seem to have thousands separators; remove them");
}

// Only PTS gives an order to more than four columns.
Fields unnamed_fields(std::size_t width, bool is_pts) {
  Fields fields{{"x"}, {"y"}, {"z"}};
  if (width == 4 || (is_pts && width == 7)) fields.push_back({"intensity"});
  if (is_pts && width == fields.size() + 3) {
    for (const char* channel : {"red", "green", "blue"}) fields.push_back({channel, Scalar::u8});
  }
  fields.resize(std::max(width, fields.size()));
  return fields;
}

// A surveyor's list begins with each point's number, and may put the northing before the easting.
bool counts_its_rows(const Table& table) {
  const Column& first = table.columns[kX];
  for (std::size_t i = 1; i < table.rows; ++i) {
    if (first[i] != first[i - 1] + 1) return false;
  }
  return table.rows > 2;
}

bool is_count(const Rows& rows) { return rows.size() == 1 && to_number(rows[0]); }

}  // namespace

Cloud parse_xyz(std::string_view text, std::size_t max_points) {
  Rows rows(text);
  std::optional<std::size_t> claimed;
  const auto take_count = [&] {
    claimed = claimed.value_or(0) + rows.count(0);
    require_point_limit(*claimed, max_points);
  };
  while (rows.next() && (is_count(rows) || rows.is_heading())) {
    if (is_count(rows)) take_count();
  }
  std::optional<Fields> named;
  const auto cells = find_named_table(text, [&](const Rows& names, const Rows&) {
    if (Fields fields = named_fields(names); names_axes(fields)) named = std::move(fields);
    return named.has_value();
  });
  if (cells) {
    rows = *cells;
  } else {
    if (rows.size() == 0) fail("the file holds no points");
    require_ungrouped_digits(rows);
    named = find_named_fields(text.substr(0, rows[0].data() - text.data()), rows);
  }
  const std::size_t width = rows.size();
  TextTable gathered(named ? *named : unnamed_fields(width, claimed.has_value()));
  std::size_t count = 0;
  do {
    if (claimed == count && is_count(rows)) {
      take_count();
    } else {
      require_point_limit(++count, max_points);
      gathered.add(rows);
    }
  } while (rows.next());
  if (claimed > count) fail_truncated(*claimed);

  const Table table = gathered.finish();
  if (!named && width > 3 && counts_its_rows(table)) {
    fail("the first column numbers the points; name the columns in a first line, as in: id y x z");
  }
  return to_cloud(table);
}

}  // namespace changedet::io
