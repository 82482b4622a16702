#include "sim/sensors/tracer.hpp"

#include "changedet/core/random.hpp"

namespace changedet::sim {
namespace {

constexpr int kSectors = 1024;

/// Grows with the bearing, as atan2 does, from 0 to kSectors.
int sector_of(float x, float y) {
  const float share = y / std::max(std::abs(x) + std::abs(y), 1e-20F);
  return static_cast<int>((x < 0 ? 3 - share : 1 + share) * (kSectors / 4.F)) & (kSectors - 1);
}

/// From the origin of the coordinates to the nearest point of a box.
Vec3f gap_to(const Vec3f& low, const Vec3f& high) {
  return {std::clamp(0.F, low.x, high.x), std::clamp(0.F, low.y, high.y),
          std::clamp(0.F, low.z, high.z)};
}

}  // namespace

Tracer::Tracer(const Scene& scene, const Vec3f& origin, float max_range_m, float wind_m,
               std::uint64_t seed, float spread_m)
    : ground_(scene.ground()), origin_(origin), max_range_m_(max_range_m), sectors_(kSectors) {
  Random gusts(seed);
  for (const auto& [id, entry] : scene.things()) {
    if (norm(gap_to(entry.bounds.min - origin, entry.bounds.max - origin)) > max_range_m) continue;
    for (const Solid& solid : entry.thing.solids) {
      Vec3d sway;
      if (solid.material.leaf_share > 0) {
        sway = {gusts.uniform(-1, 1), gusts.uniform(-1, 1), gusts.uniform(-0.4, 0.4)};
      }
      targets_.push_back({placed(solid, entry.world_from_thing), id, sway.cast<float>() * wind_m});
    }
  }
  for (std::uint32_t target = 0; target < targets_.size(); ++target) bin(target, spread_m);
  for (auto& sector : sectors_) {
    std::stable_sort(sector.begin(), sector.end(),
                     [](const Candidate& a, const Candidate& b) { return a.nearest < b.nearest; });
  }
}

void Tracer::bin(std::uint32_t target, float spread_m) {
  const Boxf box =
      targets_[target].solid.bounds().grown(norm(targets_[target].sway) + spread_m + 0.01F);
  const Vec3f low = box.min - origin_, high = box.max - origin_, gap = gap_to(low, high);
  const float near = std::hypot(gap.x, gap.y);
  const float far = std::hypot(std::max(-low.x, high.x), std::max(-low.y, high.y));
  const auto sine = [](float z, float distance) { return z / (std::hypot(z, distance) + 1e-9F); };
  const Candidate candidate{norm(gap), sine(low.z, low.z < 0 ? near : far),
                            sine(high.z, high.z > 0 ? near : far), target};

  const int middle = sector_of(low.x + high.x, low.y + high.y);
  int first = 0, last = near > 0 ? 0 : kSectors - 1;
  for (int corner = 0; corner < 4 && near > 0; ++corner) {
    const int sector = sector_of(corner < 2 ? low.x : high.x, corner % 2 == 0 ? low.y : high.y);
    const int offset = ((sector - middle + kSectors / 2) & (kSectors - 1)) - kSectors / 2;
    first = std::min(first, offset);
    last = std::max(last, offset);
  }
  for (int i = first; i <= last; ++i) sectors_[(middle + i) & (kSectors - 1)].push_back(candidate);
}

std::optional<Hit> Tracer::trace(const Vec3f& start, const Vec3f& direction) const {
  return trace(start, direction, 0);
}

std::optional<Hit> Tracer::trace_mirrored(const Hit& floor, const Vec3f& direction) const {
  constexpr Vec3f kClearOfFloor{0, 0, 0.01F};
  std::optional<Hit> hit =
      trace(floor.point + kClearOfFloor, {direction.x, direction.y, -direction.z}, floor.range);
  if (hit) hit->range += floor.range;
  return hit;
}

std::optional<Hit> Tracer::trace(const Vec3f& start, const Vec3f& direction,
                                 float travelled_m) const {
  float range = max_range_m_ - travelled_m;
  const Target* nearest = nullptr;
  for (const Candidate& candidate : sectors_[sector_of(direction.x, direction.y)]) {
    if (candidate.nearest >= travelled_m + range) break;
    if (travelled_m == 0 && (direction.z < candidate.lowest_z || direction.z > candidate.highest_z))
      continue;
    const Target& target = targets_[candidate.target];
    if (const auto t = target.solid.intersect(start, direction, range, target.sway)) {
      range = *t;
      nearest = &target;
    }
  }
  const float to_ground = ground_.intersect(start, direction, range);
  const Vec3f p = start + direction * to_ground;
  if (to_ground < range) {
    return Hit{to_ground,        p, ground_.normal(p.x, p.y), p, ground_.material(p.x, p.y),
               ground_.kind(p.y)};
  }
  if (nearest == nullptr) return std::nullopt;
  const Solid& solid = nearest->solid;
  return Hit{range,          p,          solid.normal(p), solid.local(p - nearest->sway),
             solid.material, solid.kind, nearest->thing};
}

}  // namespace changedet::sim
