// Hands a file's bytes to a parser, and puts the file's name on what that throws.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "changedet/core/error.hpp"

namespace changedet::io {

[[noreturn]] void fail(const std::string& cause);
[[noreturn]] void fail(const std::filesystem::path& path, const std::string& cause);

std::string lower_case(std::string_view text);

/// Mapped, not read, so that refusing a huge file costs neither time nor memory.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

template <class Parser>
auto parse_file(const std::filesystem::path& path, const Parser& parse) {
  const MappedFile file(path);
  try {
    return parse(file.bytes());
  } catch (const Error& error) {
    throw Error(error.code(), path.string() + ": " + error.what());
  }
}

}  // namespace changedet::io
