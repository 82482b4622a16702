#include "sim/world/scene.hpp"

namespace changedet::sim {

ThingId Scene::add(Thing thing, double x, double y, double yaw_rad) {
  return add_at(std::move(thing), {x, y, ground_.height(x, y)}, yaw_rad);
}

ThingId Scene::add_at(Thing thing, const Vec3d& foot, double yaw_rad) {
  things_[++last_id_].thing = std::move(thing);
  set_pose(last_id_, Pose::from_yaw(yaw_rad, foot));
  return last_id_;
}

void Scene::move(ThingId id, double x, double y, double yaw_rad) {
  set_pose(id, Pose::from_yaw(yaw_rad, {x, y, ground_.height(x, y)}));
}

void Scene::set_pose(ThingId id, const Pose& world_from_thing) {
  Placed& entry = things_.at(id);
  entry.world_from_thing = world_from_thing.cast<float>();
  entry.bounds = {};
  for (const Solid& solid : entry.thing.solids) {
    const Boxf box = placed(solid, entry.world_from_thing).bounds();
    entry.bounds.extend(box.min);
    entry.bounds.extend(box.max);
  }
}

void Scene::recolour(ThingId id, Rgb colour, std::optional<float> reflectivity) {
  for (Solid& solid : things_.at(id).thing.solids) {
    solid.material.colour = colour;
    solid.material.reflectivity = reflectivity.value_or(solid.material.reflectivity);
  }
}

void Scene::thin_foliage(ThingId id, float share) {
  constexpr float kBareShrinkage = 0.2F;
  for (Solid& solid : things_.at(id).thing.solids) {
    if (solid.material.leaf_share == 0) continue;
    solid.material.leaf_share *= share;
    solid.half_size = solid.half_size * (1 - kBareShrinkage * (1 - share));
  }
}

Box Scene::bounds(ThingId id) const {
  const Boxf& box = things_.at(id).bounds;
  return {box.min.cast<double>(), box.max.cast<double>()};
}

bool Scene::is_clear(double x, double y, double radius_m) const {
  const Vec3f foot = Vec3d{x, y, ground_.height(x, y)}.cast<float>();
  const auto r = static_cast<float>(radius_m);
  return is_empty({foot - Vec3f{r, r, 1}, foot + Vec3f{r, r, 2}});
}

bool Scene::has_room(const Vec3d& foot, double radius_m) const {
  return is_empty({(foot + Vec3d{-radius_m, -radius_m, 0.05}).cast<float>(),
                   (foot + Vec3d{radius_m, radius_m, 2}).cast<float>()});
}

bool Scene::is_level_floor(const Vec3d& foot, double radius_m) const {
  constexpr float kToleranceM = 0.01F;
  const auto rests = [&](double dx, double dy) {
    const Vec3f corner = (foot + Vec3d{dx, dy, 0}).cast<float>();
    if (std::abs(corner.z - ground_.height(corner.x, corner.y)) < kToleranceM) return true;
    const Vec3f above = corner + Vec3f{0, 0, kToleranceM};
    for (const auto& [id, entry] : things_) {
      if (!entry.bounds.grown(kToleranceM).contains(corner)) continue;
      for (const Solid& solid : entry.thing.solids) {
        if (placed(solid, entry.world_from_thing).intersect(above, {0, 0, -1}, 2 * kToleranceM, {}))
          return true;
      }
    }
    return false;
  };
  return rests(-radius_m, -radius_m) && rests(-radius_m, radius_m) && rests(radius_m, -radius_m) &&
         rests(radius_m, radius_m);
}

bool Scene::is_empty(const Boxf& room) const {
  for (const auto& [id, entry] : things_) {
    if (!entry.bounds.overlaps(room)) continue;
    for (const Solid& solid : entry.thing.solids) {
      if (placed(solid, entry.world_from_thing).bounds().overlaps(room)) return false;
    }
  }
  return true;
}

Pose Scene::vehicle_pose(double x, double y, double yaw_rad) const {
  constexpr double kWheelM = 0.6;  // From the centre.
  const auto axis = [&](double angle) {
    const double dx = kWheelM * std::cos(angle), dy = kWheelM * std::sin(angle);
    const Vec3d v{dx, dy, (ground_.height(x + dx, y + dy) - ground_.height(x - dx, y - dy)) / 2};
    return v / norm(v);
  };
  const Vec3d forward = axis(yaw_rad), across = cross(forward, axis(yaw_rad + kPi / 2));
  const Vec3d up = across / norm(across);
  Pose pose = Pose{{forward, cross(up, forward), up}, {}}.inverse();
  pose.translation = {x, y, ground_.height(x, y)};
  return pose;
}

}  // namespace changedet::sim
