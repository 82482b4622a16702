// A blob store without a file, for testing the sensor pipelines alone.
#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "store/blob_store.hpp"

namespace changedet::test {

class MemoryStore : public BlobStore {
 public:
  std::optional<Bytes> get(const BlobKey& key) const override {
    const std::lock_guard lock(mutex_);
    const auto found = blobs_.find(ordered(key));
    return found == blobs_.end() ? std::nullopt : std::optional(found->second);
  }

  std::vector<BlobKey> keys(Layer layer, const KeyRange& range) const override {
    const std::lock_guard lock(mutex_);
    std::vector<BlobKey> found;
    for (const auto& entry : blobs_) {
      const auto [l, x, y, part] = entry.first;
      const bool inside =
          x >= range.min_x && x <= range.max_x && y >= range.min_y && y <= range.max_y;
      if (l == layer && inside) found.push_back({l, x, y, part});
    }
    return found;
  }

  void put(const BlobKey& key, ByteView bytes) override {
    const std::lock_guard lock(mutex_);
    blobs_[ordered(key)].assign(bytes.begin(), bytes.end());
  }

  void erase(const BlobKey& key) override {
    const std::lock_guard lock(mutex_);
    blobs_.erase(ordered(key));
  }

 private:
  using Key = std::tuple<Layer, std::int64_t, std::int64_t, std::int64_t>;
  static Key ordered(const BlobKey& key) { return {key.layer, key.x, key.y, key.part}; }

  mutable std::mutex mutex_;
  std::map<Key, Bytes> blobs_;
};

}  // namespace changedet::test
