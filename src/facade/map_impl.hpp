// What the copies of a `Map` share: its path, and the last look that was taken at its file.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "changedet/changedet.hpp"
#include "store/draft.hpp"
#include "store/snapshot.hpp"

namespace changedet {

struct Map::Impl {
  explicit Impl(const std::filesystem::path& given) : path(given) {
    refresh();
    file_ = std::filesystem::absolute(given);  // The host may change its directory later.
  }

  std::shared_ptr<const store::Snapshot> refresh() {
    const std::lock_guard lock(mutex_);
    return snapshot_ = std::make_shared<store::Snapshot>(file_);
  }

  std::shared_ptr<const store::Snapshot> last() {
    const std::lock_guard lock(mutex_);
    return snapshot_;
  }

  std::vector<std::int64_t> commit(const store::EditTransaction& transaction,
                                   const std::vector<store::Edit>& edits) {
    auto ids = store::add_edits(transaction.database(), edits);
    transaction.commit();
    refresh();
    return ids;
  }

  const std::filesystem::path& file() const { return file_; }

  const std::filesystem::path path;

 private:
  std::filesystem::path file_ = path;
  std::mutex mutex_;
  std::shared_ptr<const store::Snapshot> snapshot_;
};

/// Throws `mismatch` for a patch that was found on another map.
std::vector<AcceptedEvidence> decode_patches(const std::vector<Patch>& patches,
                                             const store::Database& map);

inline bool has_part(const BlobStore& blobs, Sensor sensor) {
  const Layer header = sensor == Sensor::lidar ? Layer::lidar_header : Layer::camera_header;
  return !blobs.keys(header, {}).empty();
}

inline void require_part(const BlobStore& blobs, Sensor sensor, const std::filesystem::path& path) {
  if (has_part(blobs, sensor)) return;
  throw store::file_error(ErrorCode::mismatch, path,
                          std::string("the map has no ") + name_of(sensor) + " part");
}

}  // namespace changedet
