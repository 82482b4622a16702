#include "store/draft.hpp"

#include <system_error>

#include "store/snapshot.hpp"

namespace changedet::store {

Draft::Draft(const std::filesystem::path& path, WriteMode mode)
    : path_(path), mode_(mode), lock_(path), database_(lock_.draft(), "nolock=1", path) {
  refuse_to_overwrite();
  // A draft that fails is thrown away, and one that succeeds is synced when it is published.
  database_.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  if (mode == WriteMode::extend) {
    const Snapshot original(path);
    extended_id_ = original.id();
    database_.copy_from(original.database());
  } else {
    create_tables(database_);
    blobs_.start_empty();
  }
  database_.execute("PRAGMA secure_delete = ON; BEGIN");  // A forgotten picture leaves no trace.
  stamp_format(database_);
  add_id(database_);
}

void Draft::commit() {
  blobs_.finish();
  const std::optional<Database> held_still = catch_up();
  database_.execute("PRAGMA incremental_vacuum; COMMIT");
  refuse_to_overwrite();
  lock_.publish();
}

// The write lock goes by name, so it stops neither `mv` nor an edit through a hard link.
// The result holds off such an edit for as long as it lives.
std::optional<Database> Draft::catch_up() const {
  std::error_code ignored;
  if (mode_ != WriteMode::extend || !std::filesystem::exists(lock_.map(), ignored)) return {};
  Database current(lock_.map(), "mode=ro", path_);
  current.execute("BEGIN");
  check_format(current);
  if (read_lineage(current).back() != extended_id_) {
    throw current.error(ErrorCode::busy, "was replaced by another map meanwhile, which is kept");
  }
  copy_edits(current, database_);
  return current;
}

void Draft::refuse_to_overwrite() const {
  std::error_code ignored;
  if (mode_ == WriteMode::create && std::filesystem::exists(path_, ignored)) {
    throw database_.error(ErrorCode::already_exists, "already exists; overwrite or extend it");
  }
}

EditTransaction::EditTransaction(const std::filesystem::path& path)
    : lock_((require_readable(path), path)), database_(path, "mode=rw", path) {
  check_format(database_);
  database_.execute("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; BEGIN IMMEDIATE");
}

}  // namespace changedet::store
