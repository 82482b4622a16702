#include "store/sqlite/journal.hpp"

#include "store/map_file.hpp"

namespace changedet::store {

bool is_whole(const std::filesystem::path& map) try {
  const Database database(map, "immutable=1", map);
  check_format(database);
  auto verdict = database.prepare("PRAGMA integrity_check(1)");
  if (!verdict.step() || verdict.text(0) != "ok") return false;
  const std::vector<Edit> edits = read_edits(database);
  return edits.empty() || edits.back().id <= last_edit_id(database);
} catch (const Error& error) {
  if (error.code() == ErrorCode::io) throw;
  return error.code() != ErrorCode::damaged_map;  // Our journal is not for a foreign file.
}

void roll_back_if_torn(const std::filesystem::path& map, const std::filesystem::path& shown) {
  if (!is_whole(map)) Database(map, "mode=rw", shown).execute("PRAGMA application_id");
}

}  // namespace changedet::store
