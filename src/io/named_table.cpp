#include "io/named_table.hpp"

#include <algorithm>
#include <string>

#include "changedet/core/error.hpp"

namespace changedet::io {
namespace {

// A line of units has none, and a lone number is a count of the rows.
bool has_values(const Rows& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (to_number(row[i]) || is_error_cell(row[i])) return row.size() > 1;
  }
  return false;
}

// Free text need not be a sound table, so a fault here only means that this is not the header.
std::optional<Rows> first_row_below(const Rows& header, char delimiter) try {
  constexpr int kMostSubheadings = 4;
  Rows rows = header.as_table(delimiter);
  for (int skipped = 0; skipped <= kMostSubheadings && rows.next(); ++skipped) {
    if (has_values(rows)) return rows;
  }
  return std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<Rows> table_below(const Rows& header, char delimiter, const HeaderTest& is_header) {
  std::optional<Rows> rows = first_row_below(header, delimiter);
  if (!rows) return std::nullopt;
  const std::string line = bare_names(header.line());
  Rows words(line);
  if (!words.next()) return std::nullopt;
  const Rows names = words.as_table(delimiter);
  rows->set_width(names.size());
  if (rows->size() != names.size() || !is_header(names, *rows)) return std::nullopt;
  return rows;
}

}  // namespace

std::optional<Rows> find_named_table(std::string_view text, const HeaderTest& is_header) {
  constexpr int kMostHeadingLines = 200;
  Rows header(text);
  for (int line = 0; line < kMostHeadingLines && header.next_line(); ++line) {
    if (header.size() > 1 && !header.is_heading()) break;
    if (std::count(header.line().begin(), header.line().end(), '"') % 2 != 0) continue;
    // Each of these may occur inside the names that an earlier one separates.
    for (const char delimiter : {'\t', ';', ',', ' '}) {
      if (auto rows = table_below(header, delimiter, is_header)) return rows;
    }
  }
  return std::nullopt;
}

}  // namespace changedet::io
