#include "cli/output.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "changedet/core/error.hpp"

namespace changedet::cli {

void check_output(const std::filesystem::path& path, bool force) {
  const std::filesystem::file_status status = std::filesystem::symlink_status(path);
  const bool exists = std::filesystem::exists(status);
  if (!path.has_filename() || (exists && !std::filesystem::is_regular_file(status))) {
    throw Error(ErrorCode::invalid_argument, path.string() + ": the output must be a plain file");
  }
  if (exists && !force) {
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
  const std::filesystem::path parent = std::filesystem::absolute(target).parent_path();
  std::filesystem::create_directories(parent);
  return ScratchFolder(parent);
}

}  // namespace changedet::cli
