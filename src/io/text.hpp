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

class Rows {
 public:
  explicit Rows(std::string_view text);

  /// Moves to the next line that has a field. False at the end.
  bool next();

  /// From this line on, nothing between two commas or semicolons is a field, as in a table.
  Rows with_empty_cells() const;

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

  std::string_view rest_, current_;
  bool empty_cells_ = false;
  std::size_t line_ = 0;
  std::vector<std::string_view> fields_;
};

}  // namespace changedet::io
