// One visit's surfels, in blocks that can be culled, taken out and put back whole.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/voxel/shape.hpp"
#include "changedet/voxel/surfel.hpp"

namespace changedet {

struct SurfelBlock {
  VoxelKey key;           ///< In blocks.
  bool watched = false;   ///< One of its surfels may be evidence of a change.
  bool in_reach = false;  ///< A drive came within range of it.
  std::uint64_t mask = 0;
  std::vector<Surfel> surfels;
  std::array<std::uint8_t, 64> index{};

  KeyBox keys() const { return {key * kBlockSide, key * kBlockSide + VoxelKey{3, 3, 3}}; }

  Vec3f centre(const Lattice& lattice) const {
    return (key * kBlockSide + VoxelKey{2, 2, 2} - lattice.anchor()).cast<float>() *
           lattice.voxel_size_m();
  }
};

/// Inserting a surfel may move the others of its block.
class SurfelGrid {
 public:
  /// From a block's centre to its corners, in voxels.
  static constexpr float kBlockRadius = 3.47F;

  std::vector<SurfelBlock>& blocks() { return blocks_; }
  const std::vector<SurfelBlock>& blocks() const { return blocks_; }

  SurfelBlock* block_at(const VoxelKey& key) {
    const auto found = lookup_.find(block_of(key));
    return found == lookup_.end() ? nullptr : &blocks_[found->second];
  }

  const Surfel* find(const VoxelKey& key) const {
    const auto found = lookup_.find(block_of(key));
    if (found == lookup_.end()) return nullptr;
    const SurfelBlock& block = blocks_[found->second];
    const int slot = slot_of(key);
    return (block.mask >> slot & 1) != 0 ? &block.surfels[block.index[slot]] : nullptr;
  }
  Surfel* find(const VoxelKey& key) { return const_cast<Surfel*>(std::as_const(*this).find(key)); }

  /// The surfel at `key`, which is made if it is new.
  Surfel& at(const VoxelKey& key) {
    SurfelBlock& block = block_for(block_of(key));
    const int slot = slot_of(key);
    if ((block.mask >> slot & 1) == 0) {
      block.mask |= std::uint64_t{1} << slot;
      block.index[slot] = static_cast<std::uint8_t>(block.surfels.size());
      block.surfels.emplace_back().key = key;
    }
    return block.surfels[block.index[slot]];
  }

  /// Calls `visit(surfel)` for each in `box`, in an order that insertion does not affect.
  template <class Visit>
  void for_each_in(const KeyBox& box, Visit&& visit) const {
    any_block_in(box, [&](const VoxelKey& block_key, std::uint64_t inside) {
      const auto found = lookup_.find(block_key);
      if (found == lookup_.end()) return false;
      const SurfelBlock& block = blocks_[found->second];
      for (std::uint64_t slots = block.mask & inside; slots != 0; slots &= slots - 1)
        visit(block.surfels[block.index[__builtin_ctzll(slots)]]);
      return false;
    });
  }

  bool any_in(const KeyBox& box) const {
    return any_block_in(box, [&](const VoxelKey& block_key, std::uint64_t inside) {
      const auto found = lookup_.find(block_key);
      return found != lookup_.end() && (blocks_[found->second].mask & inside) != 0;
    });
  }

  /// As `describe_voxel` asks.
  template <class Visit>
  void for_each_voxel(const KeyBox& box, Visit&& visit) const {
    for_each_in(box, [&](const Surfel& surfel) { visit(surfel.key, surfel.voxel); });
  }

  template <class Leaves>
  std::vector<SurfelBlock> extract_if(const Leaves& leaves) {
    std::vector<SurfelBlock> taken;
    for (std::size_t i = 0; i < blocks_.size();) {
      if (!leaves(blocks_[i])) {
        ++i;
        continue;
      }
      lookup_[blocks_.back().key] = static_cast<std::uint32_t>(i);
      lookup_.erase(blocks_[i].key);
      std::swap(blocks_[i], blocks_.back());
      taken.push_back(std::move(blocks_.back()));
      blocks_.pop_back();
    }
    return taken;
  }

  /// Replaces any block at its place.
  void put(SurfelBlock block) {
    const VoxelKey key = block.key;
    block_for(key) = std::move(block);
  }

 private:
  SurfelBlock& block_for(const VoxelKey& block_key) {
    // Consecutive keys mostly share a block.
    if (last_ >= blocks_.size() || blocks_[last_].key != block_key) {
      const auto [entry, is_new] =
          lookup_.try_emplace(block_key, static_cast<std::uint32_t>(blocks_.size()));
      if (is_new) blocks_.emplace_back().key = block_key;
      last_ = entry->second;
    }
    return blocks_[last_];
  }

  tsl::robin_map<VoxelKey, std::uint32_t, KeyHash> lookup_;
  std::vector<SurfelBlock> blocks_;
  std::size_t last_ = 0;
};

/// Sets a surfel's form and axis from its neighbours, and looks further out while those lie on a
/// line. It reads only their means, so threads may fit different surfels of one grid at once.
inline void fit_shape(Surfel& surfel, const SurfelGrid& grid, int widest_radius = 4) {
  constexpr int kLeastNeighbours = 5;
  constexpr float kLeastWidth = 0.3F;  // A standard deviation, in voxels.
  constexpr float kFlatness = 0.39F;   // Of a flat patch's thickness to its width.
  const Lattice in_voxels(1, surfel.key);
  for (int radius = 1;; radius *= 2) {
    Scatter scatter;
    grid.for_each_in(keys_around(surfel.key, radius),
                     [&](const Surfel& other) { scatter.add(position_in(in_voxels, other)); });
    const bool is_last = radius >= widest_radius;
    if (scatter.count() < kLeastNeighbours) {
      if (is_last) return void(surfel.form = Form::lone);
      continue;
    }
    const Shape shape = scatter.shape(kLeastWidth / 30);
    if (shape.spread_m.y > kLeastWidth) {
      surfel.form = shape.spread_m.x < kFlatness * shape.spread_m.y ? Form::flat : Form::scattered;
      const bool seen_side = dot(shape.normal, surfel.to_sensor.get()) >= 0;
      return void(surfel.axis = Direction(seen_side ? shape.normal : -shape.normal));
    }
    if (!is_last) continue;
    surfel.form = Form::thin;
    return void(surfel.axis = Direction(shape.tangent));
  }
}

/// The nearest surfel that is `usable`, within `radius` voxels along each axis; or null. That of
/// the point's own voxel will do, if it is within half a voxel.
template <class Usable>
const Surfel* nearest_surfel(const SurfelGrid& grid, const Lattice& lattice, const Vec3f& point,
                             int radius, const Usable& usable) {
  const VoxelKey key = lattice.key_of(point);
  const Surfel* own = grid.find(key);
  if (own != nullptr && usable(*own) &&
      squared_norm(position_in(lattice, *own) - point) < square(lattice.voxel_size_m() / 2))
    return own;
  const Surfel* nearest = nullptr;
  float least = Boxf::kHuge;
  for (int reach = 1; nearest == nullptr && reach <= radius; reach *= 2) {
    grid.for_each_in(keys_around(key, reach), [&](const Surfel& surfel) {
      const float distance = squared_norm(position_in(lattice, surfel) - point);
      if (distance >= least || !usable(surfel)) return;
      least = distance;
      nearest = &surfel;
    });
  }
  return nearest;
}

}  // namespace changedet
