// The tiles that a mapping drive is still adding to.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "lidar/movers.hpp"

namespace changedet::lidar {

class OpenTiles {
 public:
  OpenTiles(BlobStore& store, ViewLibrary& views, Workers& workers, const Lattice& lattice,
            float range_m)
      : store_(store),
        views_(views),
        workers_(workers),
        lattice_(lattice),
        range_m_(range_m),
        extends_(read_header(store).has_value()) {}

  /// `range_m` is from the sensor, and absent for a merged cloud.
  void add(const VoxelKey& key, const Voxel& voxel, std::optional<float> range_m);

  /// Writes the tiles that a lidar at `sensor` can no longer reach.
  void close_behind(const VoxelKey& sensor);
  void close_all();

 private:
  struct Open {
    VoxelGrid<MappedVoxel> voxels;
    bool from_cloud = false;
  };

  Open& open(const TileKey& key);
  void close(const std::vector<TileKey>& keys);

  BlobStore& store_;
  ViewLibrary& views_;
  Workers& workers_;
  Lattice lattice_;
  float range_m_;
  bool extends_;
  std::map<TileKey, Open, KeyOrder> tiles_;
  TileKey last_key_;
  Open* last_ = nullptr;
};

}  // namespace changedet::lidar
