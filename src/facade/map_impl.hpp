// What the copies of a `Map` share: its path, and the last look that was taken at its file.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "changedet/changedet.hpp"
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

  const std::filesystem::path& file() const { return file_; }

  const std::filesystem::path path;

 private:
  std::filesystem::path file_ = path;
  std::mutex mutex_;
  std::shared_ptr<const store::Snapshot> snapshot_;
};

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
