// A lidar map as the pipeline sees it: tiles of surfels and keyframes, wherever they are kept.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "changedet/map/body_cells.hpp"
#include "changedet/map/keyframe.hpp"
#include "changedet/map/tile.hpp"
#include "changedet/map/upright_mask.hpp"

namespace changedet {

class MapSource {
 public:
  virtual ~MapSource() = default;

  virtual double voxel_size_m() const = 0;
  /// Every tile that has surfels, in order.
  virtual std::vector<TileKey> tiles() const = 0;
  /// Empty where the map has none.
  virtual Tile tile(const TileKey& key) const = 0;
  /// Those that were taken within a tile, oldest first.
  virtual std::vector<Keyframe> keyframes(const TileKey& key) const = 0;
  /// One of those, or nothing past the last. A store may read it alone.
  virtual std::optional<Keyframe> keyframe(const TileKey& key, std::size_t index) const {
    const std::vector<Keyframe> all = keyframes(key);
    return index < all.size() ? std::optional(all[index]) : std::nullopt;
  }
  /// A store may keep these, to spare the search for a place the reading of whole tiles.
  virtual UprightMask upright_mask(const TileKey& key) const { return upright_mask_of(tile(key)); }
  /// Whether the mapping drive went through a tile.
  virtual bool is_on_route(const TileKey& key) const { return !keyframes(key).empty(); }
  /// What travelled with a lidar on the mapping drive.
  virtual BodyCells body(std::uint32_t lidar) const = 0;
};

class MapStore : public MapSource {
 public:
  virtual void put_tile(const TileKey& key, const Tile& tile) = 0;
  virtual void add_keyframe(const Keyframe& keyframe) = 0;
  virtual void put_body(std::uint32_t lidar, const BodyCells& cells) = 0;
};

class MemoryMap : public MapStore {
 public:
  explicit MemoryMap(double voxel_size_m) : voxel_size_m_(voxel_size_m) {}

  double voxel_size_m() const override { return voxel_size_m_; }
  std::vector<TileKey> tiles() const override {
    std::vector<TileKey> keys;
    keys.reserve(tiles_.size());
    for (const auto& [key, tile] : tiles_) keys.push_back(key);
    return keys;
  }
  Tile tile(const TileKey& key) const override { return entry(tiles_, key); }
  std::vector<Keyframe> keyframes(const TileKey& key) const override {
    return entry(keyframes_, key);
  }
  BodyCells body(std::uint32_t lidar) const override { return entry(bodies_, lidar); }

  void put_tile(const TileKey& key, const Tile& tile) override { tiles_[key] = tile; }
  void add_keyframe(const Keyframe& keyframe) override {
    keyframes_[tile_at(keyframe.pose.translation, voxel_size_m_)].push_back(keyframe);
  }
  void put_body(std::uint32_t lidar, const BodyCells& cells) override { bodies_[lidar] = cells; }

 private:
  template <class Table, class Key>
  static typename Table::mapped_type entry(const Table& table, const Key& key) {
    const auto found = table.find(key);
    return found == table.end() ? typename Table::mapped_type{} : found->second;
  }

  double voxel_size_m_;
  std::map<TileKey, Tile, KeyOrder> tiles_;
  std::map<TileKey, std::vector<Keyframe>, KeyOrder> keyframes_;
  std::map<std::uint32_t, BodyCells> bodies_;
};

}  // namespace changedet
