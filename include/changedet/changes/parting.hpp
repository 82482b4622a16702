// Two changes that were separate may come back from a later scan as one candidate. They are pieces
// of one thing, or else somebody stands by something, and the beams do not tell them apart.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/evidence/visits.hpp"
#include "changedet/voxel/voxel_set.hpp"

namespace changedet {

/// Finds the part of a candidate that stays with the lesser of the two.
class Parting {
 public:
  /// `own` is what that one had, and is not empty. It borrows both sets.
  Parting(const VoxelSet& own, const VoxelSet& whole, const Visits& visits)
      : own_(own),
        whole_(whole),
        lattice_(1, own[0].key),
        voxel_m_(static_cast<float>(visits.voxel_size_m)),
        spin_axis_(visits.sensor.value_or(Pose{}).rotate({0, 0, 1}).cast<float>()) {}

  /// `theirs` is what the other had. The share is empty if the two are one thing.
  VoxelSet share_beside(const VoxelSet& theirs) const {
    constexpr std::size_t kWellSeen = 20;
    constexpr float kBesideM = 0.4F, kTallestPersonM = 2.5F;
    const VoxelKey sides = own_.bounds().size();
    if (static_cast<float>(std::max({sides.x, sides.y, sides.z})) * voxel_m_ >= kTallestPersonM)
      return {};
    const VoxelSet around = off_the_face(near_own());
    VoxelSet share = free_column(around);
    // A cut has told them apart where they meet, or they are of a size, as two people are.
    const bool is_known =
        own_.size() >= kWellSeen &&
        (2 * own_.size() >= theirs.size() || own_.count_near(theirs, kBesideM / voxel_m_) > 0);
    if (share.empty() && is_known) share = nearer_to_own(around, theirs);
    return 2 * share.count_shared(theirs) < theirs.size() ? share : VoxelSet{};
  }

 private:
  static constexpr float kTouching = 1.5F;

  Vec3f position(const VoxelSet::Member& member) const {
    return lattice_.position(member.key, member.voxel);
  }

  VoxelSet near_own() const {
    constexpr float kAroundM = 1.2F;
    const KeyBox box = own_.bounds().grown(static_cast<int>(kAroundM / voxel_m_));
    return whole_.where([&](const VoxelSet::Member& member) { return box.contains(member.key); });
  }

  /// If the other's voxels make one face, all that lies in it is more of that face.
  VoxelSet off_the_face(const VoxelSet& around) const {
    constexpr float kFaceThickness = 0.3F, kInFace = 0.5F;
    Scatter others;
    for (const VoxelSet::Member& member : around) {
      if (!touches_in_plan(member, own_)) others.add(position(member));
    }
    const Shape face = others.shape(kLeastSpreadVoxels);
    if (face.spread_m.x > kFaceThickness || face.spread_m.y < 1) return around;
    return around.where([&](const VoxelSet::Member& member) {
      return std::abs(dot(face.normal, position(member) - others.mean())) > kInFace;
    });
  }

  /// Far off, a lidar's rings are much further apart than the returns of one ring.
  bool touches_in_plan(const VoxelSet::Member& member, const VoxelSet& others) const {
    return std::any_of(others.begin(), others.end(), [&](const VoxelSet::Member& other) {
      const Vec3f step = position(other) - position(member);
      return squared_norm(step) - square(dot(step, spin_axis_)) < square(kTouching);
    });
  }

  /// The voxels above and below its own, if they span several rings and have room around them.
  VoxelSet free_column(const VoxelSet& around) const {
    constexpr float kLeastHeightM = 0.5F;
    const VoxelSet column =
        around.where([&](const VoxelSet::Member& member) { return touches_in_plan(member, own_); });
    VoxelSet rest = around;
    rest.erase(column);
    Boxf heights;
    std::size_t crowded = 0;
    for (const VoxelSet::Member& member : column) {
      heights.extend({dot(position(member), spin_axis_), 0, 0});
      crowded += static_cast<std::size_t>(touches_in_plan(member, rest));
    }
    const bool is_free =
        heights.size().x * voxel_m_ > kLeastHeightM && 4 * crowded <= column.size();
    return is_free ? column : VoxelSet{};
  }

  /// Its own voxels, and the new ones that touch those but not `theirs`.
  VoxelSet nearer_to_own(const VoxelSet& around, const VoxelSet& theirs) const {
    return around.where([&](const VoxelSet::Member& member) {
      return own_.contains(member.key) || (own_.has_member_near(member, kTouching) &&
                                           !theirs.has_member_near(member, kTouching));
    });
  }

  const VoxelSet &own_, &whole_;
  Lattice lattice_;
  float voxel_m_;
  Vec3f spin_axis_;
};

}  // namespace changedet
