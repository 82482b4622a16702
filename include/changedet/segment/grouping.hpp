// Groups surfels that are close enough to be one thing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/segment/graph.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// How far apart neighbouring beams were at a surfel, at worst, in voxels.
inline float beam_spacing(const Surfel& surfel) {
  constexpr float kBeamSpacingRad = 0.04F;
  if (surfel.nearest == Surfel::kAnyRange) return 0;
  return kBeamSpacingRad * Surfel::kRangeStep * static_cast<float>(surfel.nearest);
}

inline constexpr int kLongestLink = kBlockSide;

/// How far a surfel reaches for its neighbours, in voxels.
inline float link_radius(const Surfel& surfel) {
  constexpr float kLeast = 2.3F, kMost = kLongestLink;
  return std::clamp(beam_spacing(surfel), kLeast, kMost);
}

namespace detail {

/// Joins two surfels if either reaches the other. None reaches past the next block, so the work is
/// done a pair of blocks at a time.
class SurfelLinker {
 public:
  explicit SurfelLinker(const SurfelGroup& surfels) : sets_(surfels.size()) {
    blocks_.reserve(surfels.size());
    members_.reserve(surfels.size());
    for (const Surfel* surfel : surfels) add(*surfel);
    for (std::uint32_t b = 0; b < blocks_.size(); ++b) link_within(blocks_[b]);
    for (std::uint32_t b = 0; b < blocks_.size(); ++b) {
      const VoxelKey key = blocks_.key(b);
      // Each pair is met once: from the lower block, or on one level from the earlier.
      blocks_.for_each_in({key - VoxelKey{1, 1, 0}, key + VoxelKey{1, 1, 1}},
                          [&](const VoxelKey& other, std::uint32_t far) {
                            if (other.z > key.z || far > b)
                              link_between(blocks_[b], blocks_[far],
                                           ((other - key) * kBlockSide).cast<float>());
                          });
    }
  }

  std::uint32_t root(std::uint32_t surfel) { return sets_.root(surfel); }

 private:
  static constexpr std::uint32_t kEnd = UINT32_MAX;

  struct Member {
    Vec3f position;  // In voxels, from its block's corner.
    float squared_reach;
    std::uint32_t next;  // In its block.
  };
  struct Block {
    std::uint32_t first = kEnd;
    bool is_one_piece = true;
  };

  void add(const Surfel& surfel) {
    const VoxelKey key = block_of(surfel.key);
    const auto index = static_cast<std::uint32_t>(members_.size());
    members_.push_back({position_in(Lattice(1, key * kBlockSide), surfel),
                        square(link_radius(surfel)), std::exchange(blocks_.at(key).first, index)});
  }

  bool reach(std::uint32_t a, std::uint32_t b, const Vec3f& shift) const {
    return squared_norm(members_[b].position + shift - members_[a].position) <
           std::max(members_[a].squared_reach, members_[b].squared_reach);
  }

  /// A block's members are mostly all in reach of a few, so each looks for one link to those before
  /// it. Only if that leaves several pieces is every pair tried.
  void link_within(Block& block) {
    if (members_[block.first].next == kEnd) return;
    for (const bool one_link_will_do : {true, false}) {
      for (std::uint32_t a = block.first; a != kEnd; a = members_[a].next)
        link(a, members_[a].next, {}, one_link_will_do);
      block.is_one_piece = true;
      for (std::uint32_t a = members_[block.first].next; a != kEnd; a = members_[a].next)
        block.is_one_piece &= root(a) == root(block.first);
      if (block.is_one_piece) return;
    }
  }

  /// Links `a` to the members of a block from `first` on. Returns whether any is in reach.
  bool link(std::uint32_t a, std::uint32_t first, const Vec3f& shift, bool one_link_will_do) {
    bool linked = false;
    for (std::uint32_t b = first; b != kEnd && !(linked && one_link_will_do);
         b = members_[b].next) {
      if (!reach(a, b, shift)) continue;
      sets_.join(a, b);
      linked = true;
    }
    return linked;
  }

  void link_between(const Block& near, const Block& far, const Vec3f& shift) {
    const bool one_link_will_do = near.is_one_piece && far.is_one_piece;
    if (one_link_will_do && root(near.first) == root(far.first)) return;
    for (std::uint32_t a = near.first; a != kEnd; a = members_[a].next) {
      if (link(a, far.first, shift, far.is_one_piece) && one_link_will_do) return;
    }
  }

  DisjointSets sets_;
  VoxelGrid<Block> blocks_;  // By their own keys, so that one lookup finds many neighbours.
  std::vector<Member> members_;
};

}  // namespace detail

inline bool is_before(const Surfel* a, const Surfel* b) { return KeyOrder{}(a->key, b->key); }

/// The groups of at least `least_size`. They and their members are in order of key, whatever the
/// order of `surfels`.
inline std::vector<SurfelGroup> group_surfels(const SurfelGroup& surfels,
                                              std::size_t least_size = 1) {
  detail::SurfelLinker linker(surfels);
  std::vector<std::uint32_t> sizes(surfels.size()), group_of_root(surfels.size());
  for (std::uint32_t i = 0; i < surfels.size(); ++i) ++sizes[linker.root(i)];
  std::vector<SurfelGroup> groups;
  for (std::uint32_t i = 0; i < surfels.size(); ++i) {
    const std::uint32_t root = linker.root(i);
    if (sizes[root] < least_size) continue;
    if (root == i) {
      group_of_root[root] = static_cast<std::uint32_t>(groups.size());
      groups.emplace_back().reserve(sizes[root]);
    }
    groups[group_of_root[root]].push_back(surfels[i]);
  }
  for (SurfelGroup& group : groups)
    std::sort(group.begin(), group.end(),
              [](const Surfel* a, const Surfel* b) { return is_before(a, b); });
  std::sort(groups.begin(), groups.end(),
            [](const SurfelGroup& a, const SurfelGroup& b) { return is_before(a[0], b[0]); });
  return groups;
}

}  // namespace changedet
