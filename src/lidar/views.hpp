// The range views that a map keeps from its own drive, loaded as they come within reach.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "changedet/voxel/visibility.hpp"
#include "kernels/workers.hpp"
#include "lidar/format.hpp"

namespace changedet::lidar {

struct PlacedView {
  Posef sensor_from_local;
  Vec3f origin;
  std::shared_ptr<const RangeView> view;

  Sight look_at(const Vec3f& local) const {
    return look(*view, RangeView::bearing_of(sensor_from_local * local));
  }
};

class ViewLibrary {
 public:
  ViewLibrary(const BlobStore& store, double voxel_size_m)
      : store_(store), voxel_size_m_(voxel_size_m) {}

  /// The `count` views nearest to the lattice's anchor and within `radius_m`, nearest first.
  std::vector<PlacedView> nearest(const Lattice& lattice, float radius_m, std::size_t count,
                                  Workers& workers);

  /// Whether a view from `station` would add little to those that the map has.
  bool covers(const Station& station);

  /// `store` is the one that the library reads.
  void add(BlobStore& store, const Station& station, ByteView encoded_view);

 private:
  struct Found {
    Station station;
    TileKey tile;
    std::size_t number;
    double distance_m;
  };
  struct Cached {
    std::shared_ptr<const RangeView> view;
    std::uint64_t last_use = 0;
  };

  std::vector<Found> find_stations(const Vec3d& world, float radius_m);
  std::vector<Station>& stations_in(const TileKey& tile);
  void trim();

  const BlobStore& store_;
  double voxel_size_m_;
  std::map<TileKey, std::vector<Station>, KeyOrder> stations_;
  std::map<VoxelKey, Cached, KeyOrder> cache_;  // By tile, with the station's number as z.
  std::uint64_t uses_ = 0;
};

/// Asks a few well-spread views about each point, since asking all would cost more and add little.
class ViewPanel {
 public:
  /// `views` are in order of distance from the local origin.
  ViewPanel(std::vector<PlacedView> views, float radius_m);

  Sightings look_at(const Vec3f& local) const;

 private:
  std::vector<std::uint8_t> choose_for(const Vec3f& centre) const;

  std::vector<PlacedView> views_;
  float radius_m_;
  std::vector<std::vector<std::uint8_t>> chosen_;
};

}  // namespace changedet::lidar
