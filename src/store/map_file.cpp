#include "store/map_file.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "store/compression.hpp"

namespace changedet::store {
namespace {

constexpr std::int64_t kApplicationId = 0x43444d50;  // "CDMP"

// A blob ends with its own key, so that its checksum also shows a row that went astray.
using Seal = std::array<std::int64_t, 4>;
Seal seal_of(const BlobKey& key) { return {static_cast<int>(key.layer), key.x, key.y, key.part}; }

Bytes sealed(ByteView bytes, const Seal& seal) {
  Bytes all(bytes.size() + sizeof seal);
  std::copy(bytes.begin(), bytes.end(), all.begin());
  std::memcpy(all.data() + bytes.size(), seal.data(), sizeof seal);
  return all;
}

bool unseal(Bytes& bytes, const Seal& seal) {
  if (bytes.size() < sizeof seal) return false;
  const std::size_t size = bytes.size() - sizeof seal;
  if (std::memcmp(bytes.data() + size, seal.data(), sizeof seal) != 0) return false;
  bytes.resize(size);
  return true;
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
                        data BLOB NOT NULL);)");
  database.execute(("PRAGMA application_id = " + std::to_string(kApplicationId)).c_str());
  database.execute(("PRAGMA user_version = " + std::to_string(kFormat)).c_str());
}

void check_format(const Database& database) {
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
  if (format < 1) throw database.error(ErrorCode::damaged_map, "the map is damaged (no format)");
}

std::vector<std::string> read_lineage(const Database& database) {
  std::vector<std::string> ids;
  auto rows = database.prepare("SELECT id FROM lineage ORDER BY serial");
  while (rows.step()) ids.push_back(rows.text(0));
  if (ids.empty()) throw database.error(ErrorCode::damaged_map, "the map is damaged (no id)");
  return ids;
}

void add_id(const Database& database) {
  database.execute("INSERT INTO lineage (id) VALUES (lower(hex(randomblob(16))))");
}

std::vector<Edit> read_edits(const Database& database) {
  std::vector<Edit> edits;
  auto rows = database.prepare("SELECT id, time, data FROM edits ORDER BY id");
  while (rows.step()) {
    const auto bytes = decompress(rows.blob(2));
    if (!bytes)
      throw database.error(ErrorCode::damaged_map, "edit " + rows.text(0) + " is damaged");
    edits.push_back({rows.integer(0), rows.text(1), decode_edit(*bytes)});
  }
  return edits;
}

std::vector<std::int64_t> add_edits(const Database& database, const std::vector<Edit>& edits) {
  constexpr const char* kInsert = R"(
    INSERT INTO edits (time, data)
    VALUES (coalesce(nullif(?, ''), strftime('%Y-%m-%dT%H:%M:%SZ', 'now')), ?))";
  std::map<Bytes, std::int64_t> id_of;
  for (const Edit& edit : read_edits(database)) id_of.emplace(encode_edit(edit.body), edit.id);

  std::vector<std::int64_t> ids;
  for (const Edit& edit : edits) {
    const auto [entry, is_new] = id_of.emplace(encode_edit(edit.body), 0);
    if (is_new) {
      database.prepare(kInsert, edit.time, compress(entry->first)).step();
      entry->second = database.prepare("SELECT last_insert_rowid()").scalar();
    }
    ids.push_back(entry->second);
  }
  return ids;
}

bool remove_edit(const Database& database, std::int64_t id) {
  database.prepare("DELETE FROM edits WHERE id = ?", id).step();
  return database.prepare("SELECT changes()").scalar() > 0;
}

std::optional<Bytes> BlobTable::get(const BlobKey& key) const {
  const Seal seal = seal_of(key);
  Bytes frame;
  {
    const std::lock_guard lock(mutex_);
    auto row = database_.prepare("SELECT data FROM blobs WHERE (layer, x, y, part) = (?, ?, ?, ?)",
                                 seal[0], key.x, key.y, key.part);
    if (!row.step()) return std::nullopt;
    const ByteView data = row.blob(0);
    frame.assign(data.begin(), data.end());
  }
  auto bytes = decompress(frame);
  if (!bytes || !unseal(*bytes, seal)) {
    throw database_.error(ErrorCode::damaged_map,
                          "the map is damaged (bad checksum in layer " + std::to_string(seal[0]) +
                              " at " + std::to_string(key.x) + ", " + std::to_string(key.y) + ")");
  }
  return bytes;
}

std::vector<BlobKey> BlobTable::keys(Layer layer, const KeyRange& range) const {
  constexpr const char* kSelect = R"(
    SELECT x, y, part FROM blobs WHERE layer = ? AND x BETWEEN ? AND ? AND y BETWEEN ? AND ?
    ORDER BY x, y, part)";
  const std::lock_guard lock(mutex_);
  auto rows = database_.prepare(kSelect, static_cast<int>(layer), range.min_x, range.max_x,
                                range.min_y, range.max_y);
  std::vector<BlobKey> found;
  while (rows.step()) found.push_back({layer, rows.integer(0), rows.integer(1), rows.integer(2)});
  return found;
}

void BlobTable::put(const BlobKey& key, ByteView bytes) {
  ++unfinished_writes_;
  const Seal seal = seal_of(key);
  const Bytes frame = compress(sealed(bytes, seal));
  const std::lock_guard lock(mutex_);
  database_
      .prepare("REPLACE INTO blobs VALUES (?, ?, ?, ?, ?)", seal[0], key.x, key.y, key.part, frame)
      .step();
  --unfinished_writes_;
}

void BlobTable::erase(const BlobKey& key) {
  ++unfinished_writes_;
  const std::lock_guard lock(mutex_);
  database_
      .prepare("DELETE FROM blobs WHERE (layer, x, y, part) = (?, ?, ?, ?)",
               static_cast<int>(key.layer), key.x, key.y, key.part)
      .step();
  --unfinished_writes_;
}

}  // namespace changedet::store
