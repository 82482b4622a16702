#include "io/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "changedet/core/limits.hpp"
#include "io/file.hpp"

namespace changedet::io {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Quotes come from spreadsheets, and brackets from printed arrays.
bool is_gap(char c) {
  return c == ' ' || c == '\t' || c == ';' || c == '"' || c == '[' || c == ']';
}

bool between_digits(std::string_view line, std::size_t i) {
  return i > 0 && i + 1 < line.size() && is_digit(line[i - 1]) && is_digit(line[i + 1]);
}

// True of "1,5 2,5" and "1,5;2", but not of "1,5,2", "1, 5" or "1.5,2".
bool has_decimal_commas(std::string_view line) {
  if (line.find(',') == line.npos || line.find('.') != line.npos) return false;
  bool field_has_comma = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (is_gap(line[i])) field_has_comma = false;
    if (line[i] != ',' || (i > 0 && line[i - 1] == '"')) continue;
    if (field_has_comma || !between_digits(line, i)) return false;
    field_has_comma = true;
  }
  return true;
}

std::string_view without_comment(std::string_view line) {
  for (std::size_t at = line.find('#'); at != line.npos; at = line.find('#', at + 1)) {
    const std::string_view rest = line.substr(at);
    const std::string_view cell = rest.substr(0, rest.find_first_of(" \t,;\""));
    const std::size_t after = rest.find_first_not_of(' ', cell.size());
    const bool in_a_sentence = after != rest.npos && is_letter(rest[after]);
    if (in_a_sentence || !is_error_cell(cell)) return line.substr(0, at);
  }
  return line;
}

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t") == text.npos; }

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::optional<double> parse_double(std::string_view field) {
  if (field.size() > 1 && field.front() == '+') field.remove_prefix(1);
  double value = 0;
  const char* end = field.data() + field.size();
  const auto [stop, error] = std::from_chars(field.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace

bool is_error_cell(std::string_view cell) {
  if (cell.size() < 3 || cell.front() != '#') return false;
  if (cell == "#N/A" || cell == "#N/D" || cell == "#N/B" || cell == "#NV") return true;
  const std::size_t end = cell.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  return end == cell.size() - 1 && (cell.back() == '!' || cell.back() == '?');
}

std::optional<double> to_number(std::string_view field) {
  const std::size_t comma = field.find(',');
  if (comma == field.npos) return parse_double(field);
  return parse_double(std::string(field).replace(comma, 1, "."));
}

std::string in_quotes(std::string_view field) {
  constexpr std::size_t kLongest = 32;
  std::string shown(field.substr(0, kLongest));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + (field.size() > kLongest ? "...'" : "'");
}

std::string in_short(double value) {
  char digits[32];
  const int kept = value < 10 ? 3 : 9;
  const double shown = value < 10 ? value : std::round(value);
  return {digits,
          std::to_chars(digits, std::end(digits), shown, std::chars_format::general, kept).ptr};
}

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

Rows::Rows(std::string_view text) : rest_(text) {
  if (rest_.substr(0, 3) == "\xEF\xBB\xBF") rest_.remove_prefix(3);
}

bool Rows::next() {
  while (next_line()) {
    if (!fields_.empty()) return true;
  }
  return false;
}

bool Rows::next_line() {
  fields_.clear();
  if (rest_.empty()) return false;
  from_line_ = rest_;
  const std::string_view line = take_line();
  if (delimiter_ == 0) {
    split(without_comment(line));
  } else if (!is_blank(without_comment(line))) {
    split_cells(line);
    fit_width();
  }
  return true;
}

Rows Rows::as_table(char delimiter) const {
  Rows table(from_line_);
  table.delimiter_ = delimiter;
  table.line_ = line_ - 1;
  table.next_line();
  return table;
}

void Rows::set_width(std::size_t width) {
  // Between blanks an empty cell leaves no trace, so only a last column of text may be missing.
  const bool ends_in_text = size() >= width && !to_number(fields_[width - 1]);
  fewest_cells_ = delimiter_ != ' ' ? 1 : ends_in_text ? width - 1 : width;
  width_ = width;
  fit_width();
}

void Rows::fit_width() {
  if (width_ == 0 || size() < fewest_cells_) return;
  if (size() < width_ || (!fields_[width_ - 1].empty() && !to_number(fields_[width_ - 1])))
    fields_.resize(width_);
}

std::string_view Rows::take_line() {
  ++line_;
  const std::size_t most = std::min(rest_.size(), limits::kLineBytes + 1);
  std::size_t length = 0;
  while (length < most && rest_[length] != '\n' && rest_[length] != '\r') ++length;
  if (length > limits::kLineBytes) {
    fail("longer than the limit of " + std::to_string(limits::kLineBytes) + " bytes");
  }
  const std::string_view line = rest_.substr(0, length);
  if (line.find('\0') != line.npos) fail("this is not UTF-8 text");
  const std::size_t ending = rest_.substr(length, 2) == "\r\n" ? 2 : 1;
  rest_.remove_prefix(std::min(rest_.size(), length + ending));
  return line;
}

void Rows::split(std::string_view line) {
  const bool decimal_commas = has_decimal_commas(line);
  const auto separates = [&](std::size_t i) {
    return line[i] == ',' ? !(decimal_commas && between_digits(line, i)) : is_gap(line[i]);
  };
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && !separates(i)) continue;
    if (i > start) fields_.push_back(line.substr(start, i - start));
    start = i + 1;
  }
}

void Rows::split_cells(std::string_view line) {
  const std::string_view ends = delimiter_ == ' ' ? " \t" : std::string_view(&delimiter_, 1);
  const auto skip_padding = [&] {
    const char* padding = delimiter_ == '\t' ? " " : " \t";
    line.remove_prefix(std::min(line.find_first_not_of(padding), line.size()));
  };
  for (skip_padding(); !line.empty(); skip_padding()) {
    const bool quoted = line.front() == '"';
    const std::string_view text = quoted ? take_quoted(line) : std::string_view();
    const std::string_view bare = line.substr(0, line.find_first_of(ends));
    line.remove_prefix(std::min(line.size(), bare.size() + 1));
    if (quoted && !is_blank(bare)) fail("text follows a closing quote; is a quote missing?");
    // In a text, # is a character. After a number, it begins a comment.
    const std::string_view cell = trimmed(bare), value = trimmed(without_comment(bare));
    const bool commented = value != cell && to_number(value);
    fields_.push_back(quoted ? trimmed(text) : commented ? value : cell);
    if (commented) break;
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

// What stands between the quotes, which may span lines. `line` becomes what follows them.
std::string_view Rows::take_quoted(std::string_view& line) {
  const char* first = line.data() + 1;
  const std::size_t opened_on = line_;
  line.remove_prefix(1);
  for (;;) {
    const std::size_t quote = line.find('"');
    if (quote == line.npos && rest_.empty()) {
      line_ = opened_on;
      fail("a quote is not closed");
    }
    if (quote == line.npos) {
      line = take_line();
      continue;
    }
    const bool doubled = line.substr(quote, 2) == "\"\"";
    const char* last = line.data() + quote;
    line.remove_prefix(quote + (doubled ? 2 : 1));
    if (!doubled) return {first, static_cast<std::size_t>(last - first)};
  }
}

std::string_view Rows::operator[](std::size_t column) const {
  if (column >= size()) fail("a value is missing");
  return fields_[column];
}

double Rows::number(std::size_t column) const {
  const std::optional<double> value = to_number((*this)[column]);
  if (!value) fail(in_quotes(fields_[column]) + " is not a number");
  return *value;
}

double Rows::finite(std::size_t column) const {
  const double value = number(column);
  if (!std::isfinite(value)) fail(in_quotes(fields_[column]) + " is not a finite number");
  return value;
}

std::size_t Rows::count(std::size_t column) const {
  const double value = finite(column);
  if (value < 0 || value > 1e15 || value != std::floor(value)) {
    fail(in_quotes(fields_[column]) + " is not a possible count");
  }
  return static_cast<std::size_t>(value);
}

bool Rows::is_heading() const {
  const std::size_t numbers = std::count_if(fields_.begin(), fields_.end(), [](std::string_view f) {
    return to_number(f) || is_error_cell(f);
  });
  return 2 * numbers <= size();
}

void Rows::fail(const std::string& cause) const {
  io::fail("line " + std::to_string(line_) + ": " + cause);
}

}  // namespace changedet::io
