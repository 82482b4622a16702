// The right to write one map: a lock on the file `MAP.changedet-draft`, which also holds a new
// version of the map until that is whole. The lock dies with its process, and the next writer
// replaces the file.
#pragma once

#include <filesystem>

namespace changedet::store {

class WriteLock {
 public:
  /// Waits out another's edit, but not a mapping drive: that throws `busy`.
  /// Rolls back an edit that was cut short.
  explicit WriteLock(const std::filesystem::path& map);
  WriteLock(const WriteLock&) = delete;
  WriteLock& operator=(const WriteLock&) = delete;
  ~WriteLock();

  const std::filesystem::path& map() const { return map_; }
  const std::filesystem::path& draft() const { return draft_; }

  /// Puts the draft in the map's place, in one step that survives a power cut.
  void publish();

 private:
  bool try_lock();
  void copy_access() const;
  void clear_journal() const;
  void require(bool succeeded) const;

  struct Descriptor {
    int number = -1;
    ~Descriptor();
  };

  std::filesystem::path shown_, map_, draft_;
  Descriptor file_;
  bool published_ = false;
};

}  // namespace changedet::store
