// The space that a thing fills, from the part of its surface that was seen: a discrete oriented
// polytope, whose directions are the thing's own.
#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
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
    for (const Surfel* surfel : surface)
      scatter.add(positions.emplace_back(position_in(in_voxels_, *surfel)));
    const SurfelGroup sample = subsample(surface, kMostNormals);
    SurfelGroup faces;
    std::copy_if(sample.begin(), sample.end(), std::back_inserter(faces),
                 [](const Surfel* surfel) { return surfel->form == Form::flat; });
    const Shape shape = scatter.shape(kLeastSpreadVoxels);
    const Vec3f main_face = commonest_normal(faces, {});
    const bool is_box = 3 * norm(main_face) > static_cast<float>(sample.size());
    const Vec3f first = is_box ? main_face / norm(main_face) : shape.normal,
                second = across(first, is_box ? commonest_normal(faces, first) : Vec3f{}, shape);
    for (const Vec3f& axis : {first, second, cross(first, second), Vec3f{0, 0, 1}})
      add_slab(axis, positions);
    keys_ = keys_of_box();
    if (!is_box) {
      for (const Vec3f& axis : {Vec3f{1, 0, 0}, Vec3f{0, 1, 0}}) add_slab(axis, positions);
    }
    // A box's faces trim it only on their own side, since its far corner is not seen.
    for (const Surfel* face : faces) {
      const Vec3f outwards = position_in(in_voxels_, *face) - scatter.mean();
      add_slab(face->axis.get() * std::copysign(1.0F, dot(face->axis.get(), outwards)), positions);
      if (is_box) slabs_.back().low = -Boxf::kHuge;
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

  /// A unit vector across `axis`: towards `wanted`, or if that is zero, along one of the shape's.
  static Vec3f across(const Vec3f& axis, Vec3f wanted, const Shape& shape) {
    const bool by_tangent = std::abs(dot(shape.tangent, axis)) < std::abs(dot(shape.normal, axis));
    if (wanted == Vec3f{}) wanted = by_tangent ? shape.tangent : shape.normal;
    const Vec3f rest = wanted - axis * dot(wanted, axis);
    return rest / norm(rest);
  }

  /// The greatest sum of normals that agree, among those that lie across `axis`.
  static Vec3f commonest_normal(const SurfelGroup& faces, const Vec3f& axis) {
    constexpr float kAcross = 0.35F, kSameWay = 0.96F;
    Vec3f best;
    for (const Surfel* face : faces) {
      if (std::abs(dot(face->axis.get(), axis)) > kAcross) continue;
      Vec3f sum;
      for (const Surfel* other : faces) {
        const float cosine = dot(face->axis.get(), other->axis.get());
        if (std::abs(cosine) > kSameWay) sum += other->axis.get() * cosine;
      }
      if (squared_norm(sum) > squared_norm(best)) best = sum;
    }
    return best;
  }

  /// Of the first three slabs.
  KeyBox keys_of_box() const {
    KeyBox keys;
    for (int corner = 0; corner < 8; ++corner) {
      Vec3f position;
      for (int i = 0; i < 3; ++i)
        position += slabs_[i].axis * ((corner >> i & 1) != 0 ? slabs_[i].high : slabs_[i].low);
      keys.extend(in_voxels_.key_of(position));
    }
    return keys;
  }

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
