#include "report/prism.hpp"

#include "changedet/core/change_footprint.hpp"
#include "changedet/core/segment_distance.hpp"

namespace changedet::report {
namespace {

Vec3d corner_at(const Polygon::Ring& ring, std::size_t i) {
  const auto [x, y] = ring[i % ring.size()];
  return {x, y, 0};
}

}  // namespace

Prism::Prism(const Change& change) : box_(change.box), footprint_{{footprint_or_box(change)}} {}

bool Prism::is_within(double distance_m, const Vec3d& point) const {
  if (!box_.grown(distance_m).contains(point)) return false;
  if (footprint_.contains(point)) return true;
  const Polygon::Ring& ring = footprint_.rings[0];
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Vec3d level{point.x, point.y, 0};
    if (squared_distance_to_segment(level, corner_at(ring, i), corner_at(ring, i + 1)) <=
        square(distance_m)) {
      return true;
    }
  }
  return false;
}

Vec3d Prism::size() const {
  const Polygon::Ring& ring = footprint_.rings[0];
  Vec3d best = box_.size();
  double area_to_beat = best.x * best.y / 3;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Vec3d edge = corner_at(ring, i + 1) - corner_at(ring, i);
    if (norm(edge) == 0) continue;
    Box turned;
    for (std::size_t k = 0; k < ring.size(); ++k) {
      const Vec3d offset = corner_at(ring, k) - corner_at(ring, i);
      turned.extend(Vec3d{dot(edge, offset), cross(edge, offset).z, 0} / norm(edge));
    }
    const Vec3d sides = turned.size();
    if (sides.x * sides.y >= area_to_beat) continue;
    area_to_beat = sides.x * sides.y;
    best = {std::max(sides.x, sides.y), std::min(sides.x, sides.y), best.z};
  }
  return best;
}

}  // namespace changedet::report
