// Counts one scan against a grid of surfels: which it hit, and which it passed through.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/evidence/carried_space.hpp"
#include "changedet/evidence/rays/placed_scan.hpp"
#include "changedet/voxel/block_slots.hpp"

namespace changedet {

namespace detail {

/// Counts one scan on some blocks, and batches their ray queries.
template <class Counter>
class BlockCounting {
 public:
  BlockCounting(const PlacedScan& scan, const Counter& counter) : scan_(scan), counter_(counter) {}

  void run(Span<SurfelBlock> blocks) {
    std::vector<BlockSlots> visible;
    for (SurfelBlock& block : blocks) {
      const std::uint64_t slots =
          counter_.slots(block) & (block.suspects != 0 ? kAllSlots : counter_.asked_first(block));
      if (slots != 0 && scan_.may_see(block)) visible.push_back({&block, slots});
    }
    ask(visible);
    for (std::size_t i = 0; i < visible.size(); ++i)
      visible[i].slots = asks_more_[i] ? counter_.slots(*visible[i].block) & ~visible[i].slots : 0;
    ask(visible);
  }

 private:
  void ask(const std::vector<BlockSlots>& blocks) {
    asks_more_.assign(blocks.size(), false);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      prefetch_ahead(blocks, i);
      blocks[i].block->for_slots(blocks[i].slots, [&](const Surfel& surfel) {
        asked_[size_] = {&surfel, position_in(scan_.lattice, surfel),
                         counter_.from_anywhere(surfel)};
        owners_[size_] = i;
        size_ += static_cast<std::size_t>(
            all_true(surfel.last_scan != counter_.number, counter_.counts(surfel)));
      });
      if (size_ + kBlockSlots > asked_.size() || i + 1 == blocks.size()) flush(blocks);
    }
  }

  void flush(const std::vector<BlockSlots>& blocks) {
    scan_.rays.probe({asked_.data(), std::exchange(size_, 0)}, scan_.tolerance,
                     [&](std::size_t i, RayOutcome by_rays) {
                       const RayOutcome outcome = scan_.checked(asked_[i], by_rays);
                       SurfelBlock& block = *blocks[owners_[i]].block;
                       Surfel& surfel = block.surfels[asked_[i].surfel - block.surfels.data()];
                       if (outcome != RayOutcome::none && counter_.count(block, surfel, outcome))
                         asks_more_[owners_[i]] = true;
                     });
  }

  const PlacedScan& scan_;
  const Counter& counter_;
  std::array<PlacedSurfel, ProbeBatch::kMost> asked_;
  std::array<std::size_t, ProbeBatch::kMost> owners_{};
  std::size_t size_ = 0;
  std::vector<bool> asks_more_;
};

}  // namespace detail

/// Asks the rays about the surfels that a scan may see, and has not counted already. The counter
/// has the scan's `number`, and is called on any thread:
///
///     slots(block), counts(surfel)   which surfels are counted at all
///     asked_first(block)             the slots to ask about, if the block has no suspects
///     from_anywhere(surfel)           whether a pass counts from any range and side
///     count(block, surfel, outcome)  takes each outcome but `none`; true to ask the rest too
template <class Counter>
void count_scan(SurfelGrid& grid, const PlacedScan& scan, const Counter& counter,
                const Parallel& parallel) {
  parallel.for_chunks(grid.blocks().size(), 512, [&](std::size_t begin, std::size_t end) {
    detail::BlockCounting(scan, counter).run({&grid.blocks()[begin], end - begin});
  });
}

/// Adds one of a scan's blocks to its own visit's, but for the robot's body. `prepare(surfel)` is
/// called before a surfel takes its sample. Returns the slots whose shape is due to be fitted.
template <class Prepare>
std::uint64_t add_block(SurfelBlock& block, const ScanVoxels::Block& source,
                        const CarriedSpace& carried_space, const PlacedScan& scan,
                        std::uint32_t number, const Prepare& prepare) {
  const CarriedSlots carried = carried_space.slots_in(source, scan);
  const std::uint64_t slots = source.mask & ~carried.body;
  constexpr int kPassesOfHaze = 2;  // Enough that it never counts as solid.
  const float per_voxel = 1 / scan.tolerance.voxel_m;
  block.fill(slots);
  block.touched.set(number);
  std::uint64_t due = 0;
  for_each_slot(slots, [&](int slot) {
    Surfel& surfel = block.at(slot);
    if (surfel.frozen) return;
    // What was carried here has left, so the counts restart with this hit.
    if (surfel.carried) surfel.forget();
    surfel.carried = surfel.samples == 0 && (carried.escort >> slot & 1) != 0;
    prepare(surfel);
    const Voxel& sample = scan.voxels.voxels[source.index[slot]];
    surfel.add_sample(sample,
                      (scan.rays.origin - scan.lattice.position(surfel.key, sample)) * per_voxel);
    surfel.own.add(RayOutcome::hit);
    if (scan.has_only_haze(surfel)) {
      for (int i = 0; i < kPassesOfHaze; ++i) surfel.own.add(RayOutcome::pass);
    }
    surfel.last_scan = number;
    due |= static_cast<std::uint64_t>(surfel.is_due()) << slot;
  });
  return due;
}

/// For each of a scan's blocks, the visit's block there, which is made if it is new, and the slots
/// that the scan filled.
inline std::vector<BlockSlots> make_blocks_for(const PlacedScan& scan, SurfelGrid& visit) {
  const auto& sources = scan.voxels.sums.blocks();
  std::vector<std::size_t> indices(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) indices[i] = visit.insert_block(sources[i].key);
  std::vector<BlockSlots> targets(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i)
    targets[i] = {&visit.blocks()[indices[i]], sources[i].mask};
  return targets;
}

/// The same without making any, so some are null.
inline std::vector<BlockSlots> find_blocks_for(const PlacedScan& scan, SurfelGrid& visit) {
  std::vector<BlockSlots> found;
  found.reserve(scan.voxels.sums.blocks().size());
  for (const ScanVoxels::Block& source : scan.voxels.sums.blocks())
    found.push_back({visit.find_block(source.key), source.mask});
  return found;
}

/// Adds the scan's voxels to its own visit, and returns those whose shape is due to be fitted.
inline std::vector<BlockSlots> add_samples(SurfelGrid& visit, const PlacedScan& scan,
                                           std::uint32_t number, const CarriedSpace& carried,
                                           const Parallel& parallel = {}) {
  const std::vector<BlockSlots> targets = make_blocks_for(scan, visit);
  return parallel.gather_chunks<BlockSlots>(
      targets.size(), 256, [&](std::size_t begin, std::size_t end, auto& due) {
        for (std::size_t i = begin; i < end; ++i) {
          prefetch_ahead({targets.data(), end}, i);
          const std::uint64_t slots = add_block(*targets[i].block, scan.voxels.sums.blocks()[i],
                                                carried, scan, number, DoNothing{});
          if (slots != 0) due.push_back({targets[i].block, slots});
        }
      });
}

}  // namespace changedet
