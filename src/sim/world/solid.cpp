#include "sim/world/solid.hpp"

#include "sim/world/noise.hpp"

namespace changedet::sim {
namespace {

constexpr float kLeafM = 0.08F;

Vec3f divided(const Vec3f& a, const Vec3f& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }

/// The part of a ray that is inside a convex solid, narrowed one constraint at a time.
struct Stretch {
  float enter, leave;

  bool empty() const { return !(enter < leave); }

  void narrow(float a, float b) {
    enter = std::max(enter, std::min(a, b));
    leave = std::min(leave, std::max(a, b));
  }

  /// To |origin + t direction| <= 1.
  void within_slab(float origin, float direction) {
    narrow((-1 - origin) / direction, (1 - origin) / direction);
  }

  /// To a t^2 + 2 b t + c <= 0. Thin, distant solids need the doubles.
  void within_quadric(double a, double b, double c) {
    const double discriminant = b * b - a * c;
    if (a == 0 || discriminant < 0) {
      if (c > 0) leave = enter;
      return;
    }
    const auto first = static_cast<float>((-b - std::sqrt(discriminant)) / a);
    const auto second = static_cast<float>((-b + std::sqrt(discriminant)) / a);
    if (a > 0) {
      narrow(first, second);
    } else if (enter < second) {  // Steeper than a cone's side, the ray is inside beyond the roots.
      leave = std::min(leave, second);
    } else {
      enter = std::max(enter, first);
    }
  }
};

/// For the shape scaled to fill -1..1 on each axis.
Stretch stretch_inside(Primitive shape, const Vec3d& o, const Vec3d& d, float limit) {
  Stretch inside{0, limit};
  inside.within_slab(o.z, d.z);
  const double a = d.x * d.x + d.y * d.y, b = o.x * d.x + o.y * d.y, c = o.x * o.x + o.y * o.y;
  switch (shape) {
    case Primitive::box:
      inside.within_slab(o.x, d.x);
      inside.within_slab(o.y, d.y);
      break;
    case Primitive::cylinder:
      inside.within_quadric(a, b, c - 1);
      break;
    case Primitive::cone:
      inside.within_quadric(a - d.z * d.z / 4, b - (o.z - 1) * d.z / 4, c - square(o.z - 1) / 4);
      break;
    case Primitive::ellipsoid:
      inside.within_quadric(a + d.z * d.z, b + o.z * d.z, c + o.z * o.z - 1);
      break;
  }
  return inside;
}

/// Leaves grow in clumps, with gaps between them.
std::optional<float> first_leaf(const Vec3f& origin, const Vec3f& direction, const Stretch& inside,
                                float share) {
  const auto steps = static_cast<int>(std::lround((inside.leave - inside.enter) / kLeafM));
  for (int step = 0; step < steps; ++step) {
    const float t = inside.enter + (static_cast<float>(step) + 0.5F) * kLeafM;
    const Vec3f p = (origin + direction * t) / kLeafM;
    const float leaf = cell_noise(p);
    if (leaf < 2 * share && leaf < 2 * share * cell_noise(p / 5)) return t;
  }
  return std::nullopt;
}

}  // namespace

Boxf Solid::bounds() const {
  const auto reach = [&](const Vec3f& row) {
    const Vec3f v{row.x * half_size.x, row.y * half_size.y, row.z * half_size.z};
    if (shape == Primitive::ellipsoid) return norm(v);
    return std::abs(v.z) + (shape == Primitive::box ? std::abs(v.x) + std::abs(v.y)
                                                    : std::sqrt(v.x * v.x + v.y * v.y));
  };
  const auto& [rows, centre] = parent_from_solid;
  const Vec3f half{reach(rows[0]), reach(rows[1]), reach(rows[2])};
  return {centre - half, centre + half};
}

Vec3f Solid::normal(const Vec3f& surface_point) const {
  const Vec3f p = divided(local(surface_point), half_size);
  Vec3f n = p;
  if (shape != Primitive::ellipsoid && std::abs(p.z) > 0.998F) {
    n = {0, 0, p.z};
  } else if (shape == Primitive::box) {
    n = std::abs(p.x) > std::abs(p.y) ? Vec3f{p.x, 0, 0} : Vec3f{0, p.y, 0};
  } else if (shape != Primitive::ellipsoid) {
    n.z = shape == Primitive::cone ? (1 - p.z) / 4 : 0;
  }
  n = parent_from_solid.rotate(divided(n, half_size));
  return n / std::max(norm(n), 1e-9F);
}

std::optional<float> Solid::intersect(const Vec3f& origin, const Vec3f& direction, float limit,
                                      const Vec3f& sway) const {
  const bool foliage = material.leaf_share > 0;
  const Vec3f o = local(foliage ? origin - sway : origin);
  const Vec3f d = parent_from_solid.unrotate(direction);
  const Stretch inside = stretch_inside(shape, divided(o, half_size).cast<double>(),
                                        divided(d, half_size).cast<double>(), limit);
  if (inside.empty()) return std::nullopt;
  if (foliage) return first_leaf(o + half_size * 7, d, inside, material.leaf_share);
  return inside.enter > 0 ? std::optional(inside.enter) : std::nullopt;
}

}  // namespace changedet::sim
