#include "store/write_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>
#include <thread>
#include <utility>

#include "store/database.hpp"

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
  require(ftruncate(file_.number, 0) == 0);
  roll_back_journal();
}

WriteLock::~WriteLock() {
  if (!published_) unlink(draft_.c_str());
}

bool WriteLock::try_lock() {
  Descriptor file{open(draft_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)};
  require(file.number >= 0);
  if (flock(file.number, LOCK_EX | LOCK_NB) != 0) {
    require(errno == EWOULDBLOCK);
    return false;
  }
  // The last holder may have renamed or removed the file since we opened it.
  struct stat held = {}, named = {};
  require(fstat(file.number, &held) == 0);
  if (stat(draft_.c_str(), &named) != 0 || named.st_ino != held.st_ino) return false;
  std::swap(file_.number, file.number);
  return true;
}

// SQLite finds a journal by name, so one left here would be played into the map's next version.
void WriteLock::roll_back_journal() const {
  const std::string journal = map_.string() + "-journal";
  if (access(journal.c_str(), F_OK) != 0) return;
  if (access(map_.c_str(), F_OK) == 0) {
    Database(map_, "mode=rw", shown_).execute("PRAGMA application_id");
  }
  require(unlink(journal.c_str()) == 0 || errno == ENOENT);
}

void WriteLock::publish() {
  struct stat old = {};
  if (stat(map_.c_str(), &old) == 0) {
    // Only root may give a file away, and some file systems have neither owners nor modes.
    [[maybe_unused]] const int owned =
        fchown(file_.number, geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
    fchmod(file_.number, old.st_mode);
  }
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
