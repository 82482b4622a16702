// A site: the ground, and things that stand on it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/world/ground.hpp"
#include "sim/world/solid.hpp"

namespace changedet::sim {

/// Solids about an origin on the ground.
struct Thing {
  std::string name;
  std::vector<Solid> solids;
};

/// From 1. The ground, the sky, rain and the robot have id 0.
using ThingId = std::uint32_t;

class Scene {
 public:
  struct Placed {
    Thing thing;
    Posef world_from_thing;
    Boxf bounds;
  };

  /// Bare ground: by default the plane z = 0.
  explicit Scene(const Terrain& terrain = Terrain::flat(), std::uint64_t seed = 0)
      : ground_(terrain, seed) {}

  /// Stands a thing on the ground.
  ThingId add(Thing thing, double x, double y, double yaw_rad = 0);
  /// Stands a thing at any height, as on an upper floor.
  ThingId add_at(Thing thing, const Vec3d& foot, double yaw_rad = 0);
  void move(ThingId id, double x, double y, double yaw_rad = 0);
  void remove(ThingId id) { things_.erase(id); }

  /// Paints all of a thing. The lidar's intensity stays, unless a `reflectivity` is given.
  void recolour(ThingId id, Rgb colour, std::optional<float> reflectivity = {});

  /// Keeps a share of a thing's leaves. A bare crown is also a fifth smaller.
  void thin_foliage(ThingId id, float share);

  Box bounds(ThingId id) const;

  /// Whether nothing below head height comes within `radius_m` of the spot.
  bool is_clear(double x, double y, double radius_m) const;

  /// The same for a spot at any height. What lies below it, as a floor does, is no obstacle.
  bool has_room(const Vec3d& foot, double radius_m) const;

  /// Whether ground or a solid lies at the height of the spot, all round it.
  bool is_level_floor(const Vec3d& foot, double radius_m) const;

  /// A vehicle standing on the ground and tilted with it: x forward, z up, its origin on the
  /// ground.
  Pose vehicle_pose(double x, double y, double yaw_rad = 0) const;

  const Ground& ground() const { return ground_; }
  const std::map<ThingId, Placed>& things() const { return things_; }

 private:
  void set_pose(ThingId id, const Pose& world_from_thing);
  bool is_empty(const Boxf& room) const;

  Ground ground_;
  std::map<ThingId, Placed> things_;
  ThingId last_id_ = 0;
};

inline Solid placed(Solid solid, const Posef& world_from_thing) {
  solid.parent_from_solid = world_from_thing * solid.parent_from_solid;
  return solid;
}

}  // namespace changedet::sim
