// A map file's lidar part, as the header pipeline reads and writes it.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "changedet/map/map_store.hpp"
#include "lidar/format.hpp"

namespace changedet::lidar {

class StoredMap : public MapStore {
 public:
  /// For reading only.
  StoredMap(const BlobStore& store, double voxel_size_m)
      : store_(store), voxel_size_m_(voxel_size_m) {}
  StoredMap(BlobStore& store, double voxel_size_m)
      : store_(store), writable_(&store), voxel_size_m_(voxel_size_m) {}

  double voxel_size_m() const override { return voxel_size_m_; }
  std::vector<TileKey> tiles() const override;
  Tile tile(const TileKey& key) const override;
  std::vector<Keyframe> keyframes(const TileKey& key) const override;
  std::optional<Keyframe> keyframe(const TileKey& key, std::size_t index) const override;
  UprightMask upright_mask(const TileKey& key) const override;
  bool is_on_route(const TileKey& key) const override;
  BodyCells body(std::uint32_t lidar) const override;

  void put_tile(const TileKey& key, const Tile& tile) override;
  void add_keyframe(const Keyframe& keyframe) override;
  void put_body(std::uint32_t lidar, const BodyCells& cells) override;

 private:
  std::vector<KeyframeRecord> records(const TileKey& key) const;
  Keyframe read_keyframe(const TileKey& key, std::size_t index, const KeyframeRecord& record) const;
  std::vector<Keyframe> keyframes_around(const TileKey& key) const;

  const BlobStore& store_;
  BlobStore* writable_ = nullptr;
  double voxel_size_m_;
  // Migrating a tile needs its neighbours' keyframes, as its neighbours will.
  mutable std::mutex mutex_;
  mutable std::deque<std::pair<TileKey, std::vector<Keyframe>>> recent_;
};

/// Throws `invalid_argument` for a position whose voxel has no key, as UTM has none at a
/// millimetre.
void require_within_grid(const Vec3d& position, double voxel_size_m);

}  // namespace changedet::lidar
