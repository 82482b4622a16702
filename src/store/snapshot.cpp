#include "store/snapshot.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "store/sqlite/journal.hpp"
#include "store/sqlite/write_lock.hpp"

namespace changedet::store {

void require_readable(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0) {
    const std::string cause = std::generic_category().message(errno);
    throw file_error(ErrorCode::bad_input, path, cause);
  }
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    throw file_error(ErrorCode::not_a_map, path, "not a map file");
  }
}

Snapshot::Snapshot(const std::filesystem::path& path) : frozen_(open_consistently(path)) {}

Database Snapshot::open_consistently(const std::filesystem::path& path) {
  require_readable(path);
  const char* query = "mode=ro";
  for (int attempt = 0; attempt < 10; ++attempt) {
    try {
      if (auto frozen = try_open(path, query)) return std::move(*frozen);
    } catch (const InterruptedWrite&) {
      if (access(path.c_str(), W_OK) == 0) {
        const WriteLock clears_journal(path);
      } else if (is_whole(path)) {
        query = "immutable=1";  // Which does not look at the journal.
      } else {
        throw;
      }
    }
  }
  throw file_error(ErrorCode::busy, path, "the map keeps being replaced");
}

std::optional<Database> Snapshot::try_open(const std::filesystem::path& path, const char* query) {
  const Database locked(path, query, path);
  locked.execute("BEGIN");
  format_ = check_format(locked);

  // The transaction stays open, so that the header, which edits do change, is read only now.
  Database frozen(path, "immutable=1", path);
  if (locked.moved()) return std::nullopt;
  frozen.execute("BEGIN");
  id_ = read_lineage(frozen).back();
  edits_ = read_edits(locked);
  bytes_ =
      frozen.prepare("PRAGMA page_count").scalar() * frozen.prepare("PRAGMA page_size").scalar();
  return frozen;
}

}  // namespace changedet::store
