// The groups of one kind of evidence, kept from scan to scan. Only those that lost a member, or
// that have new evidence beside them, are made again.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/evidence/touched_blocks.hpp"
#include "changedet/segment/grouping.hpp"
#include "changedet/voxel/block_slots.hpp"

namespace changedet {

class EvidenceGroups {
 public:
  /// It stays a group's until that is made again.
  using Id = std::uint32_t;

  /// Fewer surfels than `least_size` are no group, until others join them.
  EvidenceGroups(ChangeKind kind, std::size_t least_size) : kind_(kind), least_size_(least_size) {}

  /// Returns the groups that it dissolved. None of their ids is given again before the next call.
  const std::vector<Id>& update(const Visits& visits, const TouchedBlocks& touched) {
    free_.insert(free_.end(), dissolved_.begin(), dissolved_.end());
    dissolved_.clear();
    const SurfelGrid& visit = visits.own(kind_);
    for (Group& group : groups_) group.is_touched = false;
    drop_emptied_blocks(visit);
    SurfelGroup loose;
    for (const SurfelBlock& block : visit.blocks()) {
      if (all_true(block.suspects != 0, touched.contain(&block))) read_again(block, visits, loose);
    }
    dissolve_around(loose);
    for (const Id id : dissolved_) release(groups_[id], visit, loose);
    regroup(loose);
    for (const Id id : ids_) {
      if (groups_[id].is_touched) groups_[id].find_surfels(visit);
    }
    return dissolved_;
  }

  /// In order of key, as `group_surfels` gives them.
  const std::vector<Id>& ids() const { return ids_; }
  std::size_t id_limit() const { return groups_.size(); }
  /// Whether the counts of a group that was not made again may have changed.
  bool is_touched(Id id) const { return groups_[id].is_touched; }
  const SurfelGroup& operator[](Id id) const { return groups_[id].surfels; }

 private:
  struct Group {
    SurfelGroup surfels;  // They may move when their block is touched.
    std::vector<VoxelKey> keys;
    bool is_touched = false, is_dissolved = false;

    void find_surfels(const SurfelGrid& visit) {
      for (std::size_t i = 0; i < keys.size(); ++i) surfels[i] = visit.find(keys[i]);
    }
  };

  struct Block {
    VoxelKey key;
    std::uint64_t grouped = 0;  // The slots that are evidence and have a group.
    std::array<Id, kBlockSlots> group;

    Block() {}  // NOLINT(modernize-use-equals-default): that would zero `group`.
  };

  bool is_evidence(const Surfel& surfel, const Visits& visits) const {
    return (kind_ == ChangeKind::altered ? surfel.recoloured : visits.is_evidence(kind_, surfel)) &&
           !visits.ignores(surfel);
  }

  void dissolve(const Block& block, std::uint64_t slots) {
    for_each_slot(block.grouped & slots, [&](int slot) {
      if (!std::exchange(groups_[block.group[slot]].is_dissolved, true))
        dissolved_.push_back(block.group[slot]);
    });
  }

  void keep_only(Block& known, std::uint64_t evidence) {
    dissolve(known, ~evidence);
    known.grouped &= evidence;
    for_each_slot(known.grouped, [&](int slot) { groups_[known.group[slot]].is_touched = true; });
  }

  /// Those that were unloaded, or have no suspect left.
  void drop_emptied_blocks(const SurfelGrid& visit) {
    bool has_emptied = false;
    for (Block& known : evidence_.blocks()) {
      const SurfelBlock* block = visit.find_block(known.key);
      if (block == nullptr || block->suspects == 0) {
        keep_only(known, 0);
        has_emptied = true;
      }
    }
    if (has_emptied) evidence_.extract_if([](const Block& block) { return block.grouped == 0; });
  }

  /// Adds a block's new evidence to `fresh`.
  void read_again(const SurfelBlock& block, const Visits& visits, SurfelGroup& fresh) {
    std::uint64_t evidence = slots_where(
        block, block.suspects, [&](const Surfel& surfel) { return is_evidence(surfel, visits); });
    if (Block* known = evidence_.find_block(block.key)) {
      keep_only(*known, evidence);
      evidence &= ~known->grouped;
    }
    block.for_slots(evidence, [&](const Surfel& surfel) { fresh.push_back(&surfel); });
  }

  /// Dissolves the groups that may be in reach of new evidence, which is listed block by block.
  void dissolve_around(const SurfelGroup& fresh) {
    KeyBox run;
    for (std::size_t i = 0; i < fresh.size(); ++i) {
      run.extend(fresh[i]->key);
      if (i + 1 < fresh.size() && block_of(fresh[i + 1]->key) == block_of(fresh[i]->key)) continue;
      evidence_.any_stored_in(std::exchange(run, {}).grown(kLongestLink),
                              [&](const Block& block, std::uint64_t inside) {
                                dissolve(block, inside);
                                return false;
                              });
    }
  }

  /// Adds those of a group's members that are still evidence to `loose`.
  void release(Group& group, const SurfelGrid& visit, SurfelGroup& loose) const {
    for (const VoxelKey& key : group.keys) {
      const Block* block = evidence_.find_block(block_of(key));
      if (block != nullptr && (block->grouped >> slot_of(key) & 1) != 0)
        loose.push_back(visit.find(key));
    }
    group.surfels = {};
    group.keys = {};
  }

  void regroup(const SurfelGroup& loose) {
    ids_.erase(
        std::remove_if(ids_.begin(), ids_.end(), [&](Id id) { return groups_[id].is_dissolved; }),
        ids_.end());
    const auto kept = static_cast<std::ptrdiff_t>(ids_.size());
    for (SurfelGroup& surfels : group_surfels(loose)) add(std::move(surfels));
    std::inplace_merge(ids_.begin(), ids_.begin() + kept, ids_.end(), [&](Id a, Id b) {
      return KeyOrder{}(groups_[a].keys[0], groups_[b].keys[0]);
    });
  }

  void add(SurfelGroup surfels) {
    if (free_.empty()) {
      free_.push_back(static_cast<Id>(groups_.size()));
      groups_.emplace_back();
    }
    const Id id = free_.back();
    free_.pop_back();
    Group& group = groups_[id] = {std::move(surfels), {}};
    group.keys.reserve(group.surfels.size());
    for (const Surfel* surfel : group.surfels) {
      group.keys.push_back(surfel->key);
      Block& block = evidence_.blocks()[evidence_.insert_block(block_of(surfel->key))];
      set_slot(block.grouped, surfel->key, true);
      block.group[slot_of(surfel->key)] = id;
    }
    if (group.surfels.size() >= least_size_) ids_.push_back(id);
  }

  ChangeKind kind_;
  std::size_t least_size_;
  BlockTable<Block> evidence_;
  std::vector<Group> groups_;  // By id.
  std::vector<Id> ids_, dissolved_, free_;
};

}  // namespace changedet
