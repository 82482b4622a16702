// Files for tests: written and read back whole.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace changedet::test {

/// Makes the folders above it too.
inline std::filesystem::path save(const std::filesystem::path& path, const std::string& content) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

inline std::string load(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

}  // namespace changedet::test
