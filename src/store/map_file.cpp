#include "store/map_file.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "store/sqlite/compression.hpp"

namespace changedet::store {
namespace {

constexpr std::int64_t kApplicationId = 0x43444d50;  // "CDMP"

ByteView seal_of(const std::string& time) {
  return {reinterpret_cast<const std::uint8_t*>(time.data()), time.size()};
}

std::string present_time(const Database& database) {
  auto row = database.prepare("SELECT strftime('%Y-%m-%dT%H:%M:%SZ', 'now')");
  row.step();
  return row.text(0);
}

/// Of two accepted changes in one place the later holds. A camera's boxes do not tell the place.
bool may_overrule(const EditBody& later, const EditBody& earlier) {
  constexpr double kSamePlaceM = 1;
  const auto *a = std::get_if<AcceptedEvidence>(&later),
             *b = std::get_if<AcceptedEvidence>(&earlier);
  if (a == nullptr || b == nullptr || a->change.sensor != b->change.sensor) return false;
  return a->change.sensor == Sensor::camera ||
         a->change.box.grown(kSamePlaceM).overlaps(b->change.box);
}

/// The ids of the edits that adding `added` would only repeat, by their bytes.
std::map<Bytes, std::int64_t> edits_in_force(const std::vector<Edit>& stored,
                                             const std::vector<Edit>& added) {
  std::set<Bytes> adding;
  for (const Edit& edit : added) adding.insert(encode_edit(edit.body));
  std::map<Bytes, std::int64_t> id_of;
  std::vector<const Edit*> later;
  for (auto edit = stored.rbegin(); edit != stored.rend(); ++edit) {
    Bytes bytes = encode_edit(edit->body);
    const auto overrules = [&](const Edit* other) { return may_overrule(other->body, edit->body); };
    if (adding.count(bytes) > 0 && std::none_of(later.begin(), later.end(), overrules)) {
      id_of.emplace(std::move(bytes), edit->id);
    } else {
      later.push_back(&*edit);
    }
  }
  return id_of;
}

}  // namespace

void create_tables(const Database& database) {
  // Small pages, since a camera place is only a few kilobytes and wastes part of its last one.
  database.execute(R"(
    PRAGMA page_size = 1024;
    PRAGMA auto_vacuum = INCREMENTAL;
    CREATE TABLE lineage (serial INTEGER PRIMARY KEY, id TEXT NOT NULL);
    CREATE TABLE blobs (layer INTEGER, x INTEGER, y INTEGER, part INTEGER, data BLOB NOT NULL,
                        PRIMARY KEY (layer, x, y, part));
    CREATE TABLE edits (id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL,
                        data BLOB NOT NULL);
    CREATE TABLE tally (edits INTEGER NOT NULL);
    INSERT INTO tally VALUES (0);)");
  database.execute(("PRAGMA application_id = " + std::to_string(kApplicationId)).c_str());
  stamp_format(database);
}

void stamp_format(const Database& database, int least) {
  if (database.prepare("PRAGMA user_version").scalar() >= least) return;
  database.execute(("PRAGMA user_version = " + std::to_string(least)).c_str());
}

int check_format(const Database& database) {
  if (database.prepare("PRAGMA application_id").scalar() != kApplicationId) {
    const bool empty = database.prepare("PRAGMA page_count").scalar() == 0;
    throw database.error(ErrorCode::not_a_map, empty
                                                   ? "an empty file, not a changedet map"
                                                   : "an SQLite database, but not a changedet map");
  }
  const std::int64_t format = database.prepare("PRAGMA user_version").scalar();
  if (format > kFormat) {
    throw database.error(ErrorCode::newer_format, "the map is in format " + std::to_string(format) +
                                                      ", newer than this changedet reads (" +
                                                      std::to_string(kFormat) + ")");
  }
  if (format < 1) throw database.damaged("no format");
  return static_cast<int>(format);
}

std::vector<std::string> read_lineage(const Database& database) {
  std::vector<std::string> ids;
  auto rows = database.prepare("SELECT id FROM lineage ORDER BY serial");
  while (rows.step()) ids.push_back(rows.text(0));
  if (ids.empty()) throw database.damaged("no id");
  return ids;
}

void add_id(const Database& database) {
  database.execute("INSERT INTO lineage (id) VALUES (lower(hex(randomblob(16))))");
}

std::vector<Edit> read_edits(const Database& database) {
  std::vector<Edit> edits;
  auto rows = database.prepare("SELECT id, time, data FROM edits ORDER BY id");
  while (rows.step()) {
    const std::int64_t id = rows.integer(0);
    const std::string time = rows.text(1);
    const auto bytes = decompress(rows.blob(2), seal_of(time));
    if (!bytes || (!edits.empty() && id <= edits.back().id)) {
      throw database.damaged("in edit " + std::to_string(id));
    }
    edits.push_back({id, time, decode_edit(*bytes)});
  }
  // Damage to a page can hide rows without SQLite noticing.
  if (database.prepare("SELECT edits FROM tally").scalar() != std::int64_t(edits.size())) {
    throw database.damaged("edits are missing");
  }
  return edits;
}

std::vector<std::int64_t> add_edits(const Database& database, const std::vector<Edit>& edits) {
  const std::string now = present_time(database);
  std::map<Bytes, std::int64_t> id_of = edits_in_force(read_edits(database), edits);
  std::vector<std::int64_t> ids;
  for (const Edit& edit : edits) {
    const auto [entry, is_new] = id_of.emplace(encode_edit(edit.body), 0);
    // An edit with a time comes from another map, where it was repeated for a reason.
    if (is_new || (!edit.time.empty() && std::count(ids.begin(), ids.end(), entry->second) > 0)) {
      stamp_format(database, least_format_of(edit.body));
      const std::string& time = edit.time.empty() ? now : edit.time;
      const Bytes data = compress(entry->first, seal_of(time));
      database.prepare("INSERT INTO edits (time, data) VALUES (?, ?)", time, data).step();
      database.execute("UPDATE tally SET edits = edits + 1");
      entry->second = database.prepare("SELECT last_insert_rowid()").scalar();
    }
    ids.push_back(entry->second);
  }
  return ids;
}

std::int64_t last_edit_id(const Database& database) {
  return database.prepare("SELECT max(seq) FROM sqlite_sequence WHERE name = 'edits'").scalar();
}

void copy_edits(const Database& source, const Database& target) {
  target.execute("DELETE FROM edits; DELETE FROM sqlite_sequence; UPDATE tally SET edits = 0");
  target.prepare("INSERT INTO sqlite_sequence VALUES ('edits', ?)", last_edit_id(source)).step();
  for (const auto& [id, time, body] : read_edits(source)) {
    const Bytes data = compress(encode_edit(body), seal_of(time));
    target.prepare("INSERT INTO edits VALUES (?, ?, ?)", id, time, data).step();
    target.execute("UPDATE tally SET edits = edits + 1");
  }
}

bool remove_edit(const Database& database, std::int64_t id) {
  database.prepare("DELETE FROM edits WHERE id = ?", id).step();
  if (database.prepare("SELECT changes()").scalar() == 0) return false;
  database.execute("UPDATE tally SET edits = edits - 1");
  return true;
}

}  // namespace changedet::store
