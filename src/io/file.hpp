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

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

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

/// Puts `path` before the message of what `action` throws, unless that names a file within it.
template <class Action>
auto blaming(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (std::string_view(error.what()).rfind((path / "").string(), 0) == 0) throw;
    throw Error(error.code(), path.string() + ": " + error.what());
  }
}

template <class Parser>
auto parse_file(const std::filesystem::path& path, const Parser& parse) {
  const MappedFile file(path);
  return blaming(path, [&] { return parse(file.bytes()); });
}

}  // namespace changedet::io
