// The two ways to write a map. Each takes effect at `commit`, whole, or not at all.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "changedet/core/write_mode.hpp"
#include "store/map_file.hpp"
#include "store/sqlite/blob_table.hpp"
#include "store/sqlite/write_lock.hpp"

namespace changedet::store {

/// A new version of a map, built beside it. Under `extend` it starts as a copy.
class Draft {
 public:
  Draft(const std::filesystem::path& path, WriteMode mode);

  BlobStore& blobs() { return blobs_; }
  const Database& database() const { return database_; }

  void commit();

 private:
  void refuse_to_overwrite() const;
  std::optional<Database> catch_up() const;

  std::filesystem::path path_;
  WriteMode mode_;
  std::string extended_id_;
  WriteLock lock_;
  Database database_;
  BlobTable blobs_{database_};
};

/// Changes a map's edits in place. It must leave the blobs alone: see `Snapshot`.
class EditTransaction {
 public:
  explicit EditTransaction(const std::filesystem::path& path);

  const Database& database() const { return database_; }

  void commit() const { database_.execute("COMMIT"); }

 private:
  WriteLock lock_;
  Database database_;
};

}  // namespace changedet::store
