// Whole files, and numbers as text whatever the locale.
#pragma once

#include <charconv>
#include <filesystem>
#include <iterator>
#include <string>

#include "changedet/core/bytes.hpp"

namespace changedet::report {

/// Makes the file's folder if need be. Throws `ErrorCode::io`.
void write_bytes(const std::filesystem::path& path, const void* data, std::size_t size);

template <class Range>
void write_file(const std::filesystem::path& path, const Range& values) {
  write_bytes(path, std::data(values), std::size(values) * sizeof(*std::data(values)));
}

/// Throws `ErrorCode::bad_input`.
Bytes read_file(const std::filesystem::path& path);

/// The shortest text that reads back as the same number.
template <class Number>
std::string text_of(Number number) {
  char text[32];
  return {text, std::to_chars(std::begin(text), std::end(text), number).ptr};
}

}  // namespace changedet::report
