#include "io/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace changedet::io {

void fail(const std::string& cause) { throw Error(ErrorCode::bad_input, cause); }

void fail(const std::filesystem::path& path, const std::string& cause) {
  fail(path.string() + ": " + cause);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) fail(path, error.message());
  if (size_ == 0) fail(path, "the file is empty");

  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail(path, std::generic_category().message(errno));
  data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  close(descriptor);
  if (data_ == MAP_FAILED) fail(path, std::generic_category().message(cause));
}

MappedFile::~MappedFile() { munmap(data_, size_); }

}  // namespace changedet::io
