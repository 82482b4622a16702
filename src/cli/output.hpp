// Output that appears whole or not at all, and never replaces a user's file unasked.
#pragma once

#include <filesystem>

#include "output/files.hpp"

namespace changedet::cli {

/// Call before long work. Throws if `path` exists, unless it is a file and `force` is set.
void check_output(const std::filesystem::path& path, bool force);

/// A new hidden folder, which is removed with all that is in it.
class ScratchFolder {
 public:
  explicit ScratchFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// On the file system of `target`, so that what is made in it can be renamed to that.
  static ScratchFolder beside(const std::filesystem::path& target);

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

template <class Range>
void replace_file(const std::filesystem::path& path, const Range& content) {
  const ScratchFolder scratch = ScratchFolder::beside(path);
  output::write_file(scratch / "file", content);
  std::filesystem::rename(scratch / "file", path);
}

}  // namespace changedet::cli
