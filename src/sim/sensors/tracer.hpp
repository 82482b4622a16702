// Casts rays that start at or near one origin. They need no tree: solids are binned by their
// bearing.
#pragma once

#include <vector>

#include "sim/world/scene.hpp"

namespace changedet::sim {

struct Hit {
  float range = 0;
  Vec3f point, normal;
  Vec3f texture_point;  ///< In the solid's frame, so that its pattern moves with it.
  Material material;
  Class kind = Class::nothing;
  ThingId thing = 0;
};

class Tracer {
 public:
  struct Target {
    Solid solid;  ///< In the world's frame.
    ThingId thing = 0;
    Vec3f sway;
  };

  /// `wind_m` is how far foliage sways, in a way that `seed` picks. Rays may start up to `spread_m`
  /// from `origin`.
  Tracer(const Scene& scene, const Vec3f& origin, float max_range_m, float wind_m,
         std::uint64_t seed, float spread_m = 0);

  std::optional<Hit> trace(const Vec3f& direction) const { return trace(origin_, direction); }
  std::optional<Hit> trace(const Vec3f& start, const Vec3f& direction) const;

  /// Follows a ray on from where a level floor mirrors it. The range is that of its whole path.
  std::optional<Hit> trace_mirrored(const Hit& floor, const Vec3f& direction) const;

  const std::vector<Target>& targets() const { return targets_; }

 private:
  struct Candidate {
    float nearest;
    float lowest_z, highest_z;  ///< Of the unit directions that can meet it.
    std::uint32_t target;
  };

  void bin(std::uint32_t target, float spread_m);
  /// A ray that has come `travelled_m` from the origin keeps its bearing, but not its elevation.
  std::optional<Hit> trace(const Vec3f& start, const Vec3f& direction, float travelled_m) const;

  const Ground& ground_;
  Vec3f origin_;
  float max_range_m_;
  std::vector<Target> targets_;
  std::vector<std::vector<Candidate>> sectors_;  ///< Each nearest first.
};

}  // namespace changedet::sim
