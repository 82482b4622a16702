// The space that a thing fills, from the part of its surface that was seen: a discrete oriented
// polytope, whose directions are the thing's own.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/core/span.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Two faces of a box give the whole box. One face gives no volume, since what lay behind it is
/// unknown.
class ConvexBound {
 public:
  static constexpr std::size_t kMostNormals = 16;  ///< It reads the shapes of such a subsample.

  /// `surface` must not be empty.
  explicit ConvexBound(const SurfelGroup& surface) : in_voxels_(1, surface[0]->key) {
    std::vector<Vec3f> positions;
    Scatter scatter;
    for (const Surfel* surfel : surface) {
      scatter.add(positions.emplace_back(position_in(in_voxels_, *surfel)));
      keys_.extend(surfel->key);
    }
    const Shape shape = scatter.shape(kLeastSpreadVoxels);
    for (const Vec3f& axis : {Vec3f{0, 0, 1}, shape.normal, Vec3f{1, 0, 0}, Vec3f{0, 1, 0},
                              shape.tangent, cross(shape.normal, shape.tangent)})
      add_slab(axis, positions);
    for (const Surfel* surfel : subsample(surface, kMostNormals)) {
      if (surfel->form == Form::flat) add_slab(surfel->axis.get(), positions);
    }
  }

  /// Every voxel that it reaches lies within these.
  const KeyBox& keys() const { return keys_; }

  /// The bound is first grown by `margin` voxels, or shrunk if that is negative.
  bool contains(const VoxelKey& key, const Voxel& voxel, float margin) const {
    const Vec3f position = in_voxels_.position(key, voxel);
    return std::all_of(slabs_.begin(), slabs_.end(), [&](const Slab& slab) {
      const float along = dot(slab.axis, position);
      return along > slab.low - margin && along < slab.high + margin;
    });
  }

 private:
  struct Slab {
    Vec3f axis;
    float low = Boxf::kHuge, high = -Boxf::kHuge;
  };

  void add_slab(const Vec3f& axis, const std::vector<Vec3f>& positions) {
    Slab slab{axis};
    for (const Vec3f& position : positions) {
      slab.low = std::min(slab.low, dot(axis, position));
      slab.high = std::max(slab.high, dot(axis, position));
    }
    slabs_.push_back(slab);
  }

  Lattice in_voxels_;
  KeyBox keys_;
  std::vector<Slab> slabs_;
};

}  // namespace changedet
