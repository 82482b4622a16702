// Reads text as rows of fields, however it was saved: any line ending, a BOM, blank and comment
// lines, spaces, tabs, commas or semicolons, and decimal commas.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace changedet::io {

std::optional<double> to_number(std::string_view field);

/// For a message: shortened, and with nothing that a terminal would act on.
std::string in_quotes(std::string_view field);

/// For a message: "0.5", "12" or "4200".
std::string in_short(double value);

/// Lines of column names in lower case, without comment marks, and without units such as "[m]".
std::string bare_names(std::string_view headings);

/// What a spreadsheet leaves in a cell that has no value, in any language: #N/A, #REF!, #NAME?.
bool is_error_cell(std::string_view cell);

class Rows {
 public:
  explicit Rows(std::string_view text);

  /// Moves to the next line that has a field. False at the end.
  bool next();

  /// Moves to the next line, even a blank one or a comment.
  bool next_line();

  /// Reads the current line again, and all later ones, as cells that only `delimiter` separates. A
  /// cell may be empty, or quoted as in RFC 4180. A space stands for any run of blanks. Empty cells
  /// at the end of a row do not count.
  Rows as_table(char delimiter) const;

  /// From this row of a table on, fills in the empty cells at the end, and lets a text in the last
  /// column hold the delimiter.
  void set_width(std::size_t width);

  std::string_view line() const { return from_line_.substr(0, from_line_.size() - rest_.size()); }
  std::size_t size() const { return fields_.size(); }
  std::string_view operator[](std::size_t column) const;

  double number(std::size_t column) const;
  double finite(std::size_t column) const;
  std::size_t count(std::size_t column) const;

  /// Mostly words, as a title or a line of column names is.
  bool is_heading() const;

  /// What follows the current line.
  std::string_view rest() const { return rest_; }

  /// Throws, naming the current line.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string_view take_line();
  void split(std::string_view line);
  void split_cells(std::string_view line);
  void fit_width();
  std::string_view take_quoted(std::string_view& line);

  std::string_view rest_, from_line_;
  char delimiter_ = 0;  // Of a table.
  std::size_t width_ = 0, fewest_cells_ = 0;
  std::size_t line_ = 0;
  std::vector<std::string_view> fields_;
};

}  // namespace changedet::io
