#include "output/files.hpp"

#include <cerrno>

namespace changedet::output {

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code error;
  std::filesystem::create_directories(path_.parent_path(), error);  // Opening reports a failure.
  stream_.open(path_, std::ios::binary);
  check();
}

void OutputFile::write(const void* data, std::size_t size) {
  stream_.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
  check();
}

void OutputFile::close() {
  stream_.close();
  check();
}

void OutputFile::check() const {
  if (stream_) return;
  const std::string cause = std::generic_category().message(errno);
  throw Error(ErrorCode::io, path_.string() + ": cannot be written: " + cause);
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

}  // namespace changedet::output
