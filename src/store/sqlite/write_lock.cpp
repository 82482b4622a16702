#include "store/sqlite/write_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "store/sqlite/database.hpp"
#include "store/sqlite/journal.hpp"

namespace changedet::store {
namespace {

constexpr std::chrono::milliseconds kPatience{2000}, kRetry{5};

// Through symbolic links, so that every name of a map takes the same lock and a link stays one.
std::filesystem::path real_path(const std::filesystem::path& path) {
  std::error_code failure;
  auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  if (failure) throw file_error(ErrorCode::bad_input, path, failure.message());
  if (!real.has_filename() || std::filesystem::is_directory(real, failure)) {
    throw file_error(ErrorCode::bad_input, path, "a folder, not a map file");
  }
  if (std::filesystem::is_other(real, failure)) {
    throw file_error(ErrorCode::bad_input, path, "not a regular file");
  }
  if (!std::filesystem::is_directory(real.parent_path(), failure)) {
    throw file_error(ErrorCode::bad_input, path, "its folder does not exist");
  }
  return real;
}

}  // namespace

WriteLock::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

WriteLock::WriteLock(const std::filesystem::path& map)
    : shown_(map), map_(real_path(map)), draft_(map_.string() + ".changedet-draft") {
  require(access(map_.c_str(), W_OK) == 0 || errno == ENOENT);
  for (auto waited = kRetry; !try_lock(); waited += kRetry) {
    if (waited > kPatience) {
      throw file_error(ErrorCode::busy, shown_, "another writer is at work on this map");
    }
    std::this_thread::sleep_for(kRetry);
  }
  copy_access();
  clear_journal();
}

WriteLock::~WriteLock() {
  if (!published_) unlink(draft_.c_str());
}

bool WriteLock::try_lock() {
  // The draft of a map that exists is private until it has that map's permissions.
  const mode_t mode = access(map_.c_str(), F_OK) == 0 ? 0600 : 0666;
  Descriptor file{open(draft_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
  const bool is_ours = file.number >= 0;
  if (!is_ours) {
    require(errno == EEXIST);
    file.number = open(draft_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file.number < 0 && errno == ENOENT) return false;
  }
  require(file.number >= 0);
  if (flock(file.number, LOCK_EX | LOCK_NB) != 0) {
    require(errno == EWOULDBLOCK);
    return false;
  }
  // The last holder may have renamed or removed the file since we opened it.
  struct stat held = {}, named = {};
  require(fstat(file.number, &held) == 0);
  if (stat(draft_.c_str(), &named) != 0 || named.st_ino != held.st_ino) return false;
  if (!is_ours) {  // A dead writer's, which others may have open.
    require(unlink(draft_.c_str()) == 0);
    return false;
  }
  std::swap(file_.number, file.number);
  return true;
}

// Failures are let pass, since some file systems have no owners, modes or ACLs.
void WriteLock::copy_access() const {
  constexpr const char* kAcl = "system.posix_acl_access";
  constexpr std::size_t kLargestAcl = 65'536;
  struct stat old = {};
  if (stat(map_.c_str(), &old) != 0) return;
  // Only root may give a file away. Another group must not get the rights of the map's group.
  const uid_t owner = geteuid() == 0 ? old.st_uid : geteuid();
  const bool same_group = fchown(file_.number, owner, old.st_gid) == 0;
  std::vector<char> acl(kLargestAcl);
  const ssize_t size = getxattr(map_.c_str(), kAcl, acl.data(), acl.size());
  if (size > 0) {
    fsetxattr(file_.number, kAcl, acl.data(), size, 0);
  } else {
    fremovexattr(file_.number, kAcl);  // One that the folder handed down.
  }
  const mode_t as_others = (old.st_mode & ~S_IRWXG) | (old.st_mode & S_IRWXO) << 3;
  fchmod(file_.number, same_group ? old.st_mode : as_others);
}

// A journal that stayed would be played into the map's next version.
void WriteLock::clear_journal() const {
  const std::string journal = map_.string() + "-journal";
  if (access(journal.c_str(), F_OK) != 0) return;
  if (access(map_.c_str(), F_OK) == 0) roll_back_if_torn(map_, shown_);
  require(unlink(journal.c_str()) == 0 || errno == ENOENT);
}

void WriteLock::publish() {
  copy_access();
  require(fsync(file_.number) == 0);
  require(std::rename(draft_.c_str(), map_.c_str()) == 0);
  published_ = true;
  const Descriptor folder{open(map_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (folder.number >= 0) fsync(folder.number);
}

void WriteLock::require(bool succeeded) const {
  if (succeeded) return;
  const std::string cause = std::generic_category().message(errno);
  throw file_error(ErrorCode::io, shown_, "cannot be written: " + cause);
}

}  // namespace changedet::store
