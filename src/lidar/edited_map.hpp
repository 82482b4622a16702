// A map with its accepted changes laid over it.
#pragma once

#include "lidar/stored_map.hpp"

namespace changedet::lidar {

class EditedMap : public StoredMap {
 public:
  /// It borrows both.
  EditedMap(const BlobStore& store, const Overlay& overlay, double voxel_size_m)
      : StoredMap(store, voxel_size_m), overlay_(overlay) {}

  Tile tile(const TileKey& key) const override;

 private:
  const Overlay& overlay_;
};

}  // namespace changedet::lidar
