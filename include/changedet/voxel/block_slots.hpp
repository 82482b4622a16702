// Lists of surfels by block, as masks of their slots.
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/core/span.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Those of `slots` whose surfels satisfy `holds`.
template <class Holds>
std::uint64_t slots_where(const SurfelBlock& block, std::uint64_t slots, const Holds& holds) {
  std::uint64_t kept = 0;
  for_each_slot(
      slots, [&](int slot) { kept |= static_cast<std::uint64_t>(holds(block.at(slot))) << slot; });
  return kept;
}

/// Some of a block's surfels.
struct BlockSlots {
  SurfelBlock* block = nullptr;
  std::uint64_t slots = 0;
};

/// Prefetches for a loop at index `i`. A cache miss takes about as long as a few blocks' work.
inline void prefetch_ahead(Span<const BlockSlots> blocks, std::size_t i) {
  constexpr std::size_t kAhead = 4;
  if (i + 2 * kAhead < blocks.size()) __builtin_prefetch(blocks[i + 2 * kAhead].block);
  if (i + kAhead < blocks.size() && blocks[i + kAhead].block != nullptr)
    blocks[i + kAhead].block->prefetch(blocks[i + kAhead].slots);
}

inline std::vector<Surfel*> surfels_of(Span<const BlockSlots> blocks) {
  std::vector<Surfel*> surfels;
  for (const BlockSlots& some : blocks)
    for_each_slot(some.slots, [&](int slot) { surfels.push_back(&some.block->at(slot)); });
  return surfels;
}

}  // namespace changedet
