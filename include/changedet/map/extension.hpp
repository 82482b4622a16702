// A map that one drive is adding to. It keeps what was there before apart from what is new.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "changedet/map/map_store.hpp"

namespace changedet {

/// Passes everything on to `store`, and marks the surfels that were already in it as frozen.
class ExtendedMap : public MapStore {
 public:
  explicit ExtendedMap(MapStore& store) : store_(store) {}

  double voxel_size_m() const override { return store_.voxel_size_m(); }
  std::vector<TileKey> tiles() const override { return store_.tiles(); }
  std::vector<Keyframe> keyframes(const TileKey& key) const override {
    return store_.keyframes(key);
  }
  UprightMask upright_mask(const TileKey& key) const override { return store_.upright_mask(key); }
  bool is_on_route(const TileKey& key) const override { return store_.is_on_route(key); }
  BodyCells body(std::uint32_t lidar) const override { return store_.body(lidar); }
  void put_body(std::uint32_t lidar, const BodyCells& cells) override {
    store_.put_body(lidar, cells);
  }

  Tile tile(const TileKey& key) const override {
    Tile tile = store_.tile(key);
    if (written_.count(key) != 0) return tile;
    for (Surfel& surfel : tile.surfels) surfel.frozen = true;
    return tile;
  }

  void put_tile(const TileKey& key, const Tile& tile) override {
    store_.put_tile(key, tile);
    written_.insert(key);
  }

  void add_keyframe(const Keyframe& keyframe) override {
    store_.add_keyframe(keyframe);
    ++added_[tile_at(keyframe.pose.translation, voxel_size_m())];
  }

  std::size_t keyframes_added(const TileKey& key) const {
    const auto found = added_.find(key);
    return found == added_.end() ? 0 : found->second;
  }

 private:
  MapStore& store_;
  std::set<TileKey, KeyOrder> written_;
  std::map<TileKey, std::size_t, KeyOrder> added_;
};

/// An extended map as it was before.
class BaseMap : public MapSource {
 public:
  /// Lays a user's edits over a tile.
  using Overlay = std::function<void(const TileKey&, Tile&)>;

  explicit BaseMap(const ExtendedMap& map, Overlay overlay = {})
      : map_(map), tiles_(map.tiles()), overlay_(std::move(overlay)) {}

  double voxel_size_m() const override { return map_.voxel_size_m(); }
  std::vector<TileKey> tiles() const override { return tiles_; }
  UprightMask upright_mask(const TileKey& key) const override { return map_.upright_mask(key); }
  bool is_on_route(const TileKey& key) const override { return map_.is_on_route(key); }
  BodyCells body(std::uint32_t lidar) const override { return map_.body(lidar); }

  Tile tile(const TileKey& key) const override {
    Tile tile = map_.tile(key);
    std::vector<Surfel>& surfels = tile.surfels;
    surfels.erase(std::remove_if(surfels.begin(), surfels.end(),
                                 [](const Surfel& surfel) { return !surfel.frozen; }),
                  surfels.end());
    if (overlay_) overlay_(key, tile);
    return tile;
  }

  std::vector<Keyframe> keyframes(const TileKey& key) const override {
    std::vector<Keyframe> all = map_.keyframes(key);
    all.resize(all.size() - map_.keyframes_added(key));
    return all;
  }

 private:
  const ExtendedMap& map_;
  std::vector<TileKey> tiles_;
  Overlay overlay_;
};

}  // namespace changedet
