// The space that a gone thing filled or hid. A vehicle's body is clear of the ground, and somebody
// may now lie where it was out of sight beneath.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "changedet/evidence/visits.hpp"
#include "changedet/voxel/convex_bound.hpp"

namespace changedet {

class VacatedSpace {
 public:
  /// `gone` must not be empty. Without `up`, the space is only that within the thing.
  VacatedSpace(const SurfelGroup& gone, const std::optional<Vec3f>& up, const Visits& visits)
      : in_voxels_(1, gone[0]->key), bound_(gone) {
    constexpr double kMostClearanceM = 0.6;
    if (!up) return;
    up_ = *up;
    clearance_ = static_cast<int>(std::lround(kMostClearanceM / visits.voxel_size_m));
    fit_floor(visits.map);
  }

  KeyBox keys() const { return bound_.keys().grown(floor_ ? clearance_ : 0); }

  /// For a surfel of the drive.
  bool contains(const Surfel& surfel) const {
    if (is_within(surfel.key, surfel)) return true;
    if (!floor_ || surfel.other.any() ||
        dot(position_in(in_voxels_, surfel) - floor_->point, floor_->normal) < floor_->roughness)
      return false;
    for (int lift = 1; lift <= clearance_; ++lift) {
      const Vec3f above = position_in(in_voxels_, surfel) + up_ * static_cast<float>(lift);
      if (is_within(in_voxels_.key_of(above), surfel)) return true;
    }
    return false;
  }

 private:
  struct Floor {
    Vec3f point, normal;
    float roughness;  // What is no higher than this, in voxels, is part of it.
  };

  bool is_within(const VoxelKey& key, const Surfel& surfel) const {
    constexpr float kClearOfSurface = -0.25F;
    return bound_.contains(key, surfel.voxel, kClearOfSurface);
  }

  /// To the level surface around the thing that both visits hit.
  void fit_floor(const SurfelGrid& map) {
    constexpr float kLevel = 0.9F, kLeastRoughness = 0.6F, kSigmas = 3;
    constexpr int kLeastSurfels = 12;
    Scatter level;
    map.for_each_in(bound_.keys().grown(clearance_), [&](const Surfel& surfel) {
      if (surfel.form == Form::flat && surfel.other.hits > 0 &&
          dot(surfel.axis.get(), up_) > kLevel)
        level.add(position_in(in_voxels_, surfel));
    });
    if (level.count() < kLeastSurfels) return;
    const Shape plane = level.shape(kLeastSpreadVoxels);
    const float cosine = dot(plane.normal, up_);
    if (std::abs(cosine) < kLevel) return;
    floor_ = {level.mean(), plane.normal * std::copysign(1.0F, cosine),
              std::max(kLeastRoughness, kSigmas * plane.spread_m.x)};
  }

  Lattice in_voxels_;
  ConvexBound bound_;
  Vec3f up_;
  int clearance_ = 0;  // In voxels.
  std::optional<Floor> floor_;
};

}  // namespace changedet
