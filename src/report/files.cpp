#include "report/files.hpp"

#include <cerrno>
#include <fstream>

namespace changedet::report {

void write_bytes(const std::filesystem::path& path, const void* data, std::size_t size) {
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (!error) {
    std::ofstream file(path, std::ios::binary);
    file.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
    file.close();
    if (file) return;
    error.assign(errno, std::generic_category());
  }
  throw Error(ErrorCode::io, path.string() + ": cannot be written: " + error.message());
}

Bytes read_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (!error) {
    Bytes bytes(size);
    std::ifstream file(path, std::ios::binary);
    file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
    if (file) return bytes;
    error.assign(errno, std::generic_category());
  }
  throw Error(ErrorCode::bad_input, path.string() + ": cannot be read: " + error.message());
}

}  // namespace changedet::report
