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
    database_.copy_from(Snapshot(path).database());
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
  database_.execute("PRAGMA incremental_vacuum; COMMIT");
  refuse_to_overwrite();
  lock_.publish();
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
