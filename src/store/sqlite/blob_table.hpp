// The blobs of a map file.
//
// SQLite does not notice a damaged index that hides a row, and a hidden tile would be a wrong
// answer. So the list of keys is a checksummed blob too, read when it is first needed.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "store/blob_store.hpp"
#include "store/sqlite/database.hpp"

namespace changedet::store {

class BlobTable : public BlobStore {
 public:
  explicit BlobTable(const Database& database) : database_(database) {}

  std::optional<Bytes> get(const BlobKey& key) const override;
  std::vector<BlobKey> keys(Layer layer, const KeyRange& range) const override;
  void put(const BlobKey& key, ByteView bytes) override;
  void put_sections(const BlobKey& key, const BlobSections& sections) override;
  void erase(const BlobKey& key) override;

  /// For a new file, which has no list of keys to read.
  void start_empty() { edited_keys_.emplace(); }

  /// Writes the list of keys. Throws if any write has failed, whatever became of its exception.
  void finish();

 private:
  using Key = std::array<std::int64_t, 4>;

  template <class Content>
  void put_compressed(const BlobKey& key, const Content& content);

  // These five need the lock.
  const std::vector<Key>& stored_keys() const;
  std::set<Key>& edited_keys();
  bool is_listed(const Key& key) const;
  Bytes read_frame(const Key& key) const;
  void write_frame(const Key& key, const Bytes& frame);

  Bytes open_frame(const Key& key, ByteView frame) const;

  const Database& database_;
  mutable std::mutex mutex_;
  mutable std::optional<std::vector<Key>> stored_keys_;  // Sorted. A reader builds no tree.
  std::optional<std::set<Key>> edited_keys_;             // Takes their place from the first write.
  std::atomic<int> unfinished_writes_ = 0;
};

}  // namespace changedet::store
