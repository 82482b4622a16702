// A set of voxels, which is what a change is. Two sets are compared by the voxels that they share.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

class VoxelSet {
 public:
  struct Member {
    VoxelKey key;
    Voxel voxel;
  };

  VoxelSet() = default;

  /// Of members with one key, the first is kept.
  explicit VoxelSet(std::vector<Member> members) : members_(std::move(members)) {
    if (!std::is_sorted(members_.begin(), members_.end(), ByKey{}))
      std::stable_sort(members_.begin(), members_.end(), ByKey{});
    members_.erase(std::unique(members_.begin(), members_.end(), has_same_key), members_.end());
    for (const Member& member : members_) bounds_.extend(member.key);
  }

  static VoxelSet of(const SurfelGroup& surfels) {
    std::vector<Member> members;
    members.reserve(surfels.size());
    for (const Surfel* surfel : surfels) members.push_back({surfel->key, surfel->voxel});
    return VoxelSet(std::move(members));
  }

  std::size_t size() const { return members_.size(); }
  bool empty() const { return members_.empty(); }
  const Member& operator[](std::size_t i) const { return members_[i]; }
  std::vector<Member>::const_iterator begin() const { return members_.begin(); }
  std::vector<Member>::const_iterator end() const { return members_.end(); }
  const KeyBox& bounds() const { return bounds_; }

  /// Those of its voxels that `visit` has.
  SurfelGroup surfels_in(const SurfelGrid& visit) const {
    SurfelGroup surfels;
    surfels.reserve(size());
    for (const Member& member : members_) {
      if (const Surfel* surfel = visit.find(member.key)) surfels.push_back(surfel);
    }
    return surfels;
  }

  bool contains(const VoxelKey& key) const {
    return std::binary_search(begin(), end(), Member{key, {}}, ByKey{});
  }

  bool has_keys_of(const VoxelSet& other) const {
    return std::equal(begin(), end(), other.begin(), other.end(), has_same_key);
  }

  std::size_t count_shared(const VoxelSet& other) const {
    if (!bounds_.overlaps(other.bounds_)) return 0;
    if (other.size() < size()) return other.count_shared(*this);
    // Both are in order, and two that are compared mostly have much the same members.
    std::size_t shared = 0;
    auto theirs = std::lower_bound(other.begin(), other.end(), members_.front(), ByKey{});
    for (const Member& member : members_) {
      while (theirs != other.end() && ByKey{}(*theirs, member)) ++theirs;
      shared += static_cast<std::size_t>(theirs != other.end() && theirs->key == member.key);
    }
    return shared;
  }

  bool has_member_near(const Member& centre, float radius) const {
    const int reach = static_cast<int>(radius) + 1;
    if (!bounds_.overlaps(keys_around(centre.key, reach))) return false;
    const Lattice in_voxels(1, centre.key);
    const Vec3f position = in_voxels.position(centre.key, centre.voxel);
    for (int step = 0; step <= 2 * reach; ++step) {
      const int x = step % 2 == 0 ? step / 2 : -(step + 1) / 2;  // The likeliest first.
      const Member first{centre.key + VoxelKey{x, -reach, -reach}, {}},
          last{centre.key + VoxelKey{x, reach, reach}, {}};
      for (auto other = std::lower_bound(begin(), end(), first, ByKey{});
           other != end() && !ByKey{}(last, *other); ++other) {
        if (squared_norm(in_voxels.position(other->key, other->voxel) - position) < square(radius))
          return true;
      }
    }
    return false;
  }

  /// How many members have one of `other` within `radius` voxels, from mean to mean. Two visits
  /// sample a surface at different spots, so they need not fill the same voxels.
  std::size_t count_near(const VoxelSet& other, float radius) const {
    const int reach = static_cast<int>(radius) + 1;
    if (empty() || !bounds_.grown(reach).overlaps(other.bounds_)) return 0;
    return std::count_if(begin(), end(), [&](const Member& member) {
      return other.has_member_near(member, radius);
    });
  }

  template <class Keeps>
  VoxelSet where(const Keeps& keeps) const {
    std::vector<Member> kept;
    std::copy_if(begin(), end(), std::back_inserter(kept), keeps);
    return VoxelSet(std::move(kept));
  }

  void insert(const VoxelSet& other) {
    if (other.empty()) return;
    std::vector<Member> both;
    std::set_union(begin(), end(), other.begin(), other.end(), std::back_inserter(both), ByKey{});
    *this = VoxelSet(std::move(both));
  }

  void erase(const VoxelSet& other) {
    if (!bounds_.overlaps(other.bounds_)) return;
    std::vector<Member> rest;
    std::set_difference(begin(), end(), other.begin(), other.end(), std::back_inserter(rest),
                        ByKey{});
    *this = VoxelSet(std::move(rest));
  }

 private:
  struct ByKey {
    bool operator()(const Member& a, const Member& b) const { return KeyOrder{}(a.key, b.key); }
  };

  static bool has_same_key(const Member& a, const Member& b) { return a.key == b.key; }

  std::vector<Member> members_;  // In order of key.
  KeyBox bounds_;
};

}  // namespace changedet
