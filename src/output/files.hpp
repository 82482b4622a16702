// Files whose every failure is an `Error`, and numbers as text whatever the locale.
#pragma once

#include <charconv>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "changedet/core/bytes.hpp"

namespace changedet::output {

/// Makes the file's folder if need be. Throws `ErrorCode::io`.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);

  template <class Range>
  void append(const Range& values) {
    write(std::data(values), std::size(values) * sizeof(*std::data(values)));
  }

  /// A full disk may show only here.
  void close();

 private:
  void write(const void* data, std::size_t size);
  void check() const;

  std::filesystem::path path_;
  std::ofstream stream_;
};

template <class Range>
void write_file(const std::filesystem::path& path, const Range& values) {
  OutputFile file(path);
  file.append(values);
  file.close();
}

/// Throws `ErrorCode::bad_input`.
Bytes read_file(const std::filesystem::path& path);

/// The shortest text that reads back as the same number. `format` is a `std::chars_format`.
template <class Number, class... Format>
std::string text_of(Number number, Format... format) {
  char text[400];  // The longest double without an exponent.
  return {text, std::to_chars(std::begin(text), std::end(text), number, format...).ptr};
}

}  // namespace changedet::output
