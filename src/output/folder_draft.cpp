#include "output/folder_draft.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "output/files.hpp"

namespace changedet::output {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

/// The listed files that still lie in `folder`. A folder may have been edited or come from afar.
std::set<std::string> read_manifest(const fs::path& folder, const std::string& file) {
  std::set<std::string> names;
  std::ifstream manifest(folder / file, std::ios::binary);
  for (std::string name; std::getline(manifest, name, '\0');) {
    const fs::path path = folder / name;
    const bool inside = fs::path(name).is_relative() && fs::weakly_canonical(path) == path;
    if (inside && fs::is_regular_file(path)) names.insert(name);
  }
  return names;
}

struct Move {
  fs::path from, to;
};

/// All or, as far as the disk allows, none.
void move_all(const std::vector<Move>& moves) {
  for (std::size_t done = 0; done < moves.size(); ++done) {
    std::error_code error, ignored;
    const fs::path& target = moves[done].to;
    fs::create_directories(target.parent_path(), ignored);
    fs::rename(moves[done].from, target, error);
    if (!error) continue;
    while (done-- > 0) fs::rename(moves[done].to, moves[done].from, ignored);
    throw Error(ErrorCode::io, target.string() + ": cannot be written: " + error.message());
  }
}

}  // namespace

FolderDraft::FolderDraft(const fs::path& folder, const std::string& kind)
    : folder_(folder), manifest_(".changedet-" + kind) {
  try {
    open();
  } catch (const fs::filesystem_error& error) {
    discard();
    const bool misnamed = error.code() == std::errc::not_a_directory || folder.empty();
    throw Error(misnamed ? ErrorCode::invalid_argument : ErrorCode::io,
                folder.string() + ": cannot be written to: " + error.code().message());
  }
}

FolderDraft::~FolderDraft() { discard(); }

void FolderDraft::open() {
  for (fs::path path = fs::absolute(folder_); !is_present(path); path = path.parent_path()) {
    made_.push_back(path);
  }
  fs::create_directories(folder_);
  folder_ = fs::canonical(folder_);
  lock_ = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw Error(ErrorCode::busy, folder_.string() + ": another run is writing here");
  }
  earlier_ = read_manifest(folder_, manifest_);
  draft_ = folder_ / ".changedet-draft";
  fs::remove_all(draft_);  // What a killed run left.
  fs::create_directories(staging());
}

void FolderDraft::discard() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove_all(draft_, ignored);
  for (const fs::path& path : made_) rmdir(path.c_str());  // Only if nothing came to be in it.
  if (lock_ >= 0) close(lock_);
}

fs::path FolderDraft::stage(const fs::path& name) const {
  if (earlier_.count(name) == 0 && is_present(folder_ / name)) {
    throw Error(ErrorCode::already_exists,
                (folder_ / name).string() +
                    ": is not from an earlier run, so it is kept; choose another folder");
  }
  return staging() / name;
}

fs::path FolderDraft::scratch(const fs::path& name) const { return draft_ / "scratch" / name; }

void FolderDraft::commit(const fs::path& seal) {
  std::vector<std::string> leaving(earlier_.begin(), earlier_.end()), arriving;
  for (const auto& entry : fs::recursive_directory_iterator(staging())) {
    if (entry.is_regular_file()) arriving.push_back(entry.path().lexically_relative(staging()));
  }
  std::sort(arriving.begin(), arriving.end());
  std::stable_partition(leaving.begin(), leaving.end(), [&](auto& name) { return name == seal; });
  std::stable_partition(arriving.begin(), arriving.end(), [&](auto& name) { return name != seal; });
  std::string manifest;
  for (const std::string& name : arriving) manifest += name + '\0';
  write_file(scratch(manifest_), manifest);

  // In this order, the manifest covers the set's files at every moment.
  if (is_present(folder_ / manifest_)) leaving.emplace_back(manifest_);
  std::vector<Move> moves;
  moves.reserve(leaving.size() + 1 + arriving.size());
  for (const std::string& name : leaving) moves.push_back({folder_ / name, draft_ / "old" / name});
  moves.push_back({scratch(manifest_), folder_ / manifest_});
  for (const std::string& name : arriving) moves.push_back({stage(name), folder_ / name});
  move_all(moves);
  for (const fs::path name : leaving) {
    if (name.has_parent_path()) rmdir((folder_ / name.parent_path()).c_str());
  }
}

}  // namespace changedet::output
