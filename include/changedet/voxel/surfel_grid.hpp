// One visit's surfels, in blocks that can be culled, taken out and put back whole.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/core/bits.hpp"
#include "changedet/voxel/scan_stamp.hpp"
#include "changedet/voxel/shape.hpp"
#include "changedet/voxel/surfel.hpp"

namespace changedet {

/// Sets or clears a voxel's bit in a mask of its block's slots.
inline void set_slot(std::uint64_t& slots, const VoxelKey& key, bool value) {
  slots = (slots & ~(std::uint64_t{1} << slot_of(key))) | std::uint64_t{value} << slot_of(key);
}

/// It takes one cache line.
struct alignas(64) SurfelBlock {
  VoxelKey key;                 ///< In blocks.
  bool in_reach = false;        ///< A drive came within range of it.
  ScanStamp touched;            ///< By a drive's counting.
  std::uint64_t mask = 0;       ///< A bit for each slot that has a surfel.
  std::uint64_t unshared = 0;   ///< Of a drive's: those that the map may lack.
  std::uint64_t suspects = 0;   ///< Those that may be evidence of a change.
  std::vector<Surfel> surfels;  ///< In order of slot.

  bool has(int slot) const { return (mask >> slot & 1) != 0; }
  std::size_t index_of(int slot) const {
    return count_bits(mask & ((std::uint64_t{1} << slot) - 1));
  }
  Surfel& at(int slot) { return surfels[index_of(slot)]; }
  const Surfel& at(int slot) const { return surfels[index_of(slot)]; }

  /// Makes a surfel in each of `slots` that has none. That may move the others.
  void fill(std::uint64_t slots) {
    std::uint64_t fresh = slots & ~mask;
    if (fresh == 0) return;
    std::size_t from = surfels.size(), to = count_bits(mask |= slots);
    if (to > surfels.capacity()) surfels.reserve(std::max(to, from * 3 / 2));
    surfels.resize(to);
    for (std::uint64_t left = mask; fresh != 0;) {
      const int slot = 63 - __builtin_clzll(left);
      const std::uint64_t bit = std::uint64_t{1} << slot;
      surfels[--to] = (fresh & bit) != 0 ? Surfel{} : surfels[--from];
      surfels[to].key = key_at_slot(key, slot);
      left &= ~bit;
      fresh &= ~bit;
    }
  }

  /// Removes the surfels in `slots`. That may move the others.
  void erase(std::uint64_t slots) {
    const auto is_erased = [&](const Surfel& surfel) { return (slots >> slot_of(surfel.key) & 1); };
    surfels.erase(std::remove_if(surfels.begin(), surfels.end(), is_erased), surfels.end());
    for (std::uint64_t* kept : {&mask, &unshared, &suspects}) *kept &= ~slots;
  }

  /// Calls `visit(surfel)` for the surfel in each of `slots`, which must be filled.
  template <class Visit>
  void for_slots(std::uint64_t slots, Visit&& visit) const {
    for_each_slot(slots, [&](int slot) { visit(at(slot)); });
  }

  /// Starts to fetch from memory the surfels in those of `slots` that are filled.
  void prefetch(std::uint64_t slots) const {
    for_slots(slots & mask, [](const Surfel& surfel) {
      __builtin_prefetch(&surfel.key);
      __builtin_prefetch(&surfel.last_scan);
    });
  }

  KeyBox keys() const { return {key * kBlockSide, key * kBlockSide + VoxelKey{3, 3, 3}}; }

  Vec3f centre(const Lattice& lattice) const {
    return (key * kBlockSide + VoxelKey{2, 2, 2} - lattice.anchor()).cast<float>() *
           lattice.voxel_size_m();
  }
};

/// Inserting a surfel may move the others of its block.
class SurfelGrid : public BlockTable<SurfelBlock> {
 public:
  /// From a block's centre to its corners, in voxels.
  static constexpr float kBlockRadius = 3.47F;

  const Surfel* find(const VoxelKey& key) const {
    const SurfelBlock* block = find_block(block_of(key));
    return block != nullptr && block->has(slot_of(key)) ? &block->at(slot_of(key)) : nullptr;
  }
  Surfel* find(const VoxelKey& key) { return const_cast<Surfel*>(std::as_const(*this).find(key)); }

  /// Starts to fetch from memory the surfel at `key`, or else one that lies near it there.
  void prefetch(const VoxelKey& key) const {
    if (const SurfelBlock* block = find_block(block_of(key)))
      __builtin_prefetch(block->surfels.data() + block->index_of(slot_of(key)));
  }

  /// The surfel at `key`, which is made if it is new.
  Surfel& at(const VoxelKey& key) {
    SurfelBlock& block = blocks()[insert_block(block_of(key))];
    if (!block.has(slot_of(key))) block.fill(std::uint64_t{1} << slot_of(key));
    return block.at(slot_of(key));
  }

  /// Calls `holds(surfel)` for each in `box`, in an order that insertion does not affect, until it
  /// does.
  template <class Holds>
  bool any_of_in(const KeyBox& box, Holds&& holds) const {
    return any_stored_in(box, [&](const SurfelBlock& block, std::uint64_t inside) {
      for (std::uint64_t slots = block.mask & inside; slots != 0; slots &= slots - 1) {
        if (holds(block.at(__builtin_ctzll(slots)))) return true;
      }
      return false;
    });
  }

  template <class Visit>
  void for_each_in(const KeyBox& box, Visit&& visit) const {
    any_of_in(box, [&](const Surfel& surfel) {
      visit(surfel);
      return false;
    });
  }

  template <class Visit>
  void for_each_suspect_in(const KeyBox& box, Visit&& visit) const {
    any_stored_in(box, [&](const SurfelBlock& block, std::uint64_t inside) {
      block.for_slots(block.suspects & inside, visit);
      return false;
    });
  }

  bool any_in(const KeyBox& box) const {
    return any_of_in(box, [](const Surfel&) { return true; });
  }

  /// As `describe_voxel` asks.
  template <class Visit>
  void for_each_voxel(const KeyBox& box, Visit&& visit) const {
    for_each_in(box, [&](const Surfel& surfel) { visit(surfel.key, surfel.voxel); });
  }

  /// Replaces any block at its place.
  void put(SurfelBlock block) {
    const std::size_t at = insert_block(block.key);
    blocks()[at] = std::move(block);
  }
};

using SurfelGroup = std::vector<const Surfel*>;

/// Sorts surfels with distinct keys into blocks. It is quickest if they are block by block and in
/// order of slot, as a stored tile has them.
inline std::vector<SurfelBlock> blocks_of(const std::vector<Surfel>& surfels) {
  SurfelGrid grid;
  for (auto first = surfels.begin(), end = first; first != surfels.end(); first = end) {
    const VoxelKey key = block_of(first->key);
    std::uint64_t slots = 0;
    for (; end != surfels.end() && block_of(end->key) == key && slots >> slot_of(end->key) == 0;
         ++end)
      set_slot(slots, end->key, true);
    SurfelBlock& block = grid.blocks()[grid.insert_block(key)];
    if (block.mask == 0) {
      block.mask = slots;
      block.surfels.assign(first, end);
      continue;
    }
    block.fill(slots);
    std::for_each(first, end,
                  [&](const Surfel& surfel) { block.at(slot_of(surfel.key)) = surfel; });
  }
  return std::move(grid.blocks());
}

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
                     [&](const Surfel& other) { scatter.add(lanes_in(in_voxels, other)); });
    const bool is_last = radius >= widest_radius;
    if (scatter.count() < kLeastNeighbours) {
      if (is_last) return void(surfel.form = Form::lone);
      continue;
    }
    const Shape shape = scatter.shape(kLeastSpreadVoxels);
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
      const float distance = squared_norm(lanes_in(lattice, surfel) - lanes_of(point));
      if (distance >= least || !usable(surfel)) return;
      least = distance;
      nearest = &surfel;
    });
  }
  return nearest;
}

}  // namespace changedet
