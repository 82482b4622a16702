// A map with its accepted changes laid over it.
#pragma once

#include "lidar/stored_map.hpp"

namespace changedet::lidar {

void apply_edits(const MapEdits& edits, double voxel_size_m, const TileKey& key, Tile& tile);

class EditedMap : public StoredMap {
 public:
  /// It borrows both.
  EditedMap(const BlobStore& store, const MapEdits& edits, double voxel_size_m)
      : StoredMap(store, voxel_size_m), edits_(edits) {}

  Tile tile(const TileKey& key) const override;

 private:
  const MapEdits& edits_;
};

}  // namespace changedet::lidar
