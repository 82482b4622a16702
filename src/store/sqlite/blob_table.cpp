#include "store/sqlite/blob_table.hpp"

#include <algorithm>
#include <limits>

#include "store/sqlite/compression.hpp"

namespace changedet::store {
namespace {

using RowKey = std::array<std::int64_t, 4>;

constexpr RowKey kDirectoryKey{};
constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();

RowKey row_of(const BlobKey& key) { return {static_cast<int>(key.layer), key.x, key.y, key.part}; }

ByteView seal_of(const RowKey& key) {
  return {reinterpret_cast<const std::uint8_t*>(key.data()), sizeof key};
}

/// `row` is the first of the sorted keys that is not before the range.
template <class Iterator>
std::vector<BlobKey> keys_within(Layer layer, const KeyRange& range, Iterator row, Iterator end) {
  std::vector<BlobKey> found;
  for (; row != end; ++row) {
    const auto [row_layer, x, y, part] = *row;
    if (row_layer != static_cast<int>(layer) || x > range.max_x) break;
    if (y >= range.min_y && y <= range.max_y) found.push_back({layer, x, y, part});
  }
  return found;
}

}  // namespace

std::optional<Bytes> BlobTable::get(const BlobKey& key) const {
  const Key row = row_of(key);
  std::unique_lock lock(mutex_);
  if (!is_listed(row)) return std::nullopt;
  const Bytes frame = read_frame(row);
  lock.unlock();
  return open_frame(row, frame);
}

std::vector<BlobKey> BlobTable::keys(Layer layer, const KeyRange& range) const {
  const std::lock_guard lock(mutex_);
  const Key first = row_of({layer, range.min_x, kLowest, kLowest});
  if (edited_keys_) {
    return keys_within(layer, range, edited_keys_->lower_bound(first), edited_keys_->end());
  }
  const std::vector<Key>& all = stored_keys();
  return keys_within(layer, range, std::lower_bound(all.begin(), all.end(), first), all.end());
}

template <class Content>
void BlobTable::put_compressed(const BlobKey& key, const Content& content) {
  ++unfinished_writes_;
  const Key row = row_of(key);
  const Bytes frame = compress(content, seal_of(row));
  const std::lock_guard lock(mutex_);
  edited_keys().insert(row);
  write_frame(row, frame);
  --unfinished_writes_;
}

void BlobTable::put(const BlobKey& key, ByteView bytes) { put_compressed(key, bytes); }

void BlobTable::put_sections(const BlobKey& key, const BlobSections& sections) {
  put_compressed(key, sections);
}

void BlobTable::erase(const BlobKey& key) {
  ++unfinished_writes_;
  const Key row = row_of(key);
  const std::lock_guard lock(mutex_);
  edited_keys().erase(row);
  database_
      .prepare("DELETE FROM blobs WHERE (layer, x, y, part) = (?, ?, ?, ?)", row[0], row[1], row[2],
               row[3])
      .step();
  --unfinished_writes_;
}

void BlobTable::finish() {
  if (unfinished_writes_ != 0) {
    throw database_.error(ErrorCode::io, "an earlier write failed, so the map was left as it was");
  }
  const std::lock_guard lock(mutex_);
  ByteWriter out;
  out.put_all(std::vector<Key>(edited_keys().begin(), edited_keys().end()));
  write_frame(kDirectoryKey, compress(out.take(), seal_of(kDirectoryKey)));
}

const std::vector<BlobTable::Key>& BlobTable::stored_keys() const {
  if (!stored_keys_) {
    const Bytes bytes = open_frame(kDirectoryKey, read_frame(kDirectoryKey));
    ByteReader reader(bytes, "list of blobs");
    auto rows = reader.get_all<Key>();
    reader.require(std::is_sorted(rows.begin(), rows.end()));
    stored_keys_ = std::move(rows);
  }
  return *stored_keys_;
}

std::set<BlobTable::Key>& BlobTable::edited_keys() {
  if (!edited_keys_) {
    edited_keys_.emplace(stored_keys().begin(), stored_keys().end());
    stored_keys_.reset();
  }
  return *edited_keys_;
}

bool BlobTable::is_listed(const Key& key) const {
  if (edited_keys_) return edited_keys_->count(key) > 0;
  return std::binary_search(stored_keys().begin(), stored_keys().end(), key);
}

Bytes BlobTable::read_frame(const Key& key) const {
  auto row = database_.prepare("SELECT data FROM blobs WHERE (layer, x, y, part) = (?, ?, ?, ?)",
                               key[0], key[1], key[2], key[3]);
  const ByteView frame = row.step() ? row.blob(0) : ByteView{};
  return {frame.begin(), frame.end()};
}

void BlobTable::write_frame(const Key& key, const Bytes& frame) {
  database_
      .prepare("REPLACE INTO blobs VALUES (?, ?, ?, ?, ?)", key[0], key[1], key[2], key[3], frame)
      .step();
}

Bytes BlobTable::open_frame(const Key& key, ByteView frame) const {
  if (auto bytes = decompress(frame, seal_of(key))) return std::move(*bytes);
  throw database_.damaged((frame.empty() ? "missing blob" : "bad checksum") +
                          (" in layer " + std::to_string(key[0])) + " at " +
                          std::to_string(key[1]) + ", " + std::to_string(key[2]));
}

}  // namespace changedet::store
