#include "cli/output.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "changedet/core/error.hpp"

namespace changedet::cli {

void check_output(const std::filesystem::path& path, bool force) {
  if (std::filesystem::is_directory(path)) {
    throw Error(ErrorCode::already_exists, path.string() + ": a folder of that name exists");
  }
  if (!force && std::filesystem::exists(path)) {
    throw Error(ErrorCode::already_exists, path.string() + ": exists; --force replaces it");
  }
  ScratchFolder::beside(path);  // Fails now if the place cannot be written.
}

ScratchFolder::ScratchFolder(const std::filesystem::path& parent) {
  std::string name = parent / ".changedet-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error(ErrorCode::io, parent.string() + ": cannot write here: " + std::strerror(errno));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

ScratchFolder ScratchFolder::beside(const std::filesystem::path& target) {
  std::filesystem::path whole = std::filesystem::absolute(target);
  if (!whole.has_filename()) whole = whole.parent_path();
  std::filesystem::create_directories(whole.parent_path());
  return ScratchFolder(whole.parent_path());
}

}  // namespace changedet::cli
