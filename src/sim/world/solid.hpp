// The primitives that things are built of, and where a ray meets one.
#pragma once

#include <optional>

#include "changedet/core/pose.hpp"
#include "sim/world/material.hpp"

namespace changedet::sim {

/// A cylinder's and a cone's axis is z; the cone points up.
enum class Primitive { box, cylinder, cone, ellipsoid };

struct Solid {
  Primitive shape = Primitive::box;
  Posef parent_from_solid;  ///< The solid's origin is its centre.
  Vec3f half_size;
  Material material;
  Class kind = Class::other_object;

  /// In the parent's frame.
  Boxf bounds() const;
  Vec3f normal(const Vec3f& surface_point) const;

  /// The distance along a unit `direction`, if it is below `limit`. `sway` displaces foliage.
  std::optional<float> intersect(const Vec3f& origin, const Vec3f& direction, float limit,
                                 const Vec3f& sway) const;

  Vec3f local(const Vec3f& point) const {
    return parent_from_solid.unrotate(point - parent_from_solid.translation);
  }
};

/// An unrotated solid whose lowest face is centred on `foot`.
inline Solid standing(Primitive shape, const Vec3f& foot, const Vec3f& size,
                      const Material& material, Class kind = Class::other_object) {
  return {shape, Posef::from_translation(foot + Vec3f{0, 0, size.z / 2}), size / 2, material, kind};
}

}  // namespace changedet::sim
