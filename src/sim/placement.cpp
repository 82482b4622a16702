#include "sim/placement.hpp"

#include "sim/sensors/tracer.hpp"
#include "sim/world/random_draws.hpp"

namespace changedet::sim {
namespace {

constexpr double kLaneM = 1.6;      // Nothing is put nearer than this to the middle of the road.
constexpr double kFootpathM = 1.3;  // The same for an aisle or a trail.

double reach_of(const Thing& thing) {
  float reach = 0;
  for (const Solid& solid : thing.solids) {
    const auto [low, high] = solid.bounds();
    reach = std::max({reach, -low.x, -low.y, high.x, high.y});
  }
  return reach;
}

std::vector<Prop> props_for(SiteKind site) {
  if (is_indoors(site)) {
    return {Prop::person, Prop::lying_person, Prop::barrel, Prop::crate,
            Prop::cone,   Prop::bin,          Prop::bench,  Prop::pallets};
  }
  std::vector<Prop> props(kProps);
  for (int i = 0; i < kProps; ++i) props[i] = static_cast<Prop>(i);
  if (site == SiteKind::forest) {  // Nothing so long has room among the trees.
    const auto is_long = [](Prop prop) { return prop == Prop::car || prop == Prop::barrier; };
    props.erase(std::remove_if(props.begin(), props.end(), is_long), props.end());
  }
  return props;
}

}  // namespace

PropPlacer::PropPlacer(Site& site, const ScenarioOptions& options)
    : site_(site),
      options_(options),
      random_(options.seed ^ 0x57a6e),
      props_(props_for(options.site)) {
  Random(random_.next()).shuffle(props_);
}

ThingId PropPlacer::place(Thing thing) {
  const double radius_m = reach_of(thing);
  const bool street = options_.site == SiteKind::street;
  const int attempts = street ? 200 : 2000;  // Undergrowth leaves few free spots.
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const auto spot = street ? try_beside_street(radius_m) : try_beside_circuit(radius_m);
    if (spot) return site_.scene.add_at(std::move(thing), *spot, between(random_, 0, 2 * kPi));
  }
  return 0;
}

ThingId PropPlacer::place_small() {
  const Vec3f size{between(random_, 0.2F, 0.45F), between(random_, 0.2F, 0.45F),
                   between(random_, 0.2F, 0.45F)};
  const Primitive shape = chance(random_, 0.7) ? Primitive::box : Primitive::ellipsoid;
  return place(make_block(size, 0, any_paint(random_), shape));
}

// It goes where a level ray from the circuit meets a wall, if rays to its ends meet that wall too.
ThingId PropPlacer::place_panel() {
  constexpr int kAttempts = 200;
  constexpr float kFarthestM = 20, kFlushM = 0.02F, kGapM = 0.6F;
  const bool indoors = is_indoors(options_.site);
  const Vec3f size{between(random_, 0.25F, 0.9F), between(random_, 0.8F, 4),
                   between(random_, 0.6F, 2.4F)};
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Vec3d from = site_.circuit.pose_at(random_.uniform(0, site_.circuit.length_m())).translation;
    if (!indoors) from.z = site_.scene.ground().height(from.x, from.y);
    const Vec3f eye = from.cast<float>() + Vec3f{0, 0, between(random_, 1.2F, indoors ? 2 : 6)};
    const Tracer tracer(site_.scene, eye, kFarthestM, 0, 0);
    const float bearing = between(random_, 0, 2 * kPi);
    const std::optional<Hit> wall = tracer.trace({std::cos(bearing), std::sin(bearing), 0});
    if (!wall || wall->kind != Class::building) continue;
    const Vec3f to_end = cross(wall->normal, Vec3f{0, 0, size.y / 2 + kGapM});
    const auto is_on_wall = [&](const Vec3f& spot) {
      const std::optional<Hit> hit = tracer.trace((spot - eye) / norm(spot - eye));
      return hit && norm(hit->point - spot) < kFlushM;
    };
    if (!is_on_wall(wall->point + to_end) || !is_on_wall(wall->point - to_end)) continue;
    const Vec3f foot = wall->point + wall->normal * (size.x / 2) - Vec3f{0, 0, size.z / 2};
    return site_.scene.add_at(make_block(size, 0, any_paint(random_)), foot.cast<double>(),
                              std::atan2(wall->normal.y, wall->normal.x));
  }
  return 0;
}

ThingId PropPlacer::place_within(ThingId thing) {
  constexpr double kClearanceM = 0.5;
  const Box room = site_.scene.bounds(thing).grown(-kClearanceM);
  if (room.min.x >= room.max.x || room.min.y >= room.max.y) return 0;
  const double x = room.centre().x + random_.uniform(-0.25, 0.25) * room.size().x,
               y = random_.uniform(room.min.y, room.max.y);
  const Prop posture = chance(random_, 0.5) ? Prop::person : Prop::lying_person;
  return site_.scene.add(make_prop(posture, random_.next()), x, y);
}

std::pair<ThingId, ThingId> PropPlacer::place_swap() {
  constexpr Prop kSwaps[][2] = {{Prop::bush, Prop::person},
                                {Prop::barrel, Prop::person},
                                {Prop::bush, Prop::crate},
                                {Prop::rock, Prop::barrel},
                                {Prop::bin, Prop::bush}};
  constexpr Prop kIndoorSwaps[][2] = {{Prop::barrel, Prop::person}, {Prop::bin, Prop::person}};
  const auto& [old_prop, new_prop] = is_indoors(options_.site)
                                         ? kIndoorSwaps[random_.below(std::size(kIndoorSwaps))]
                                         : kSwaps[random_.below(std::size(kSwaps))];
  const ThingId old_id = place(old_prop);
  if (old_id == 0) return {};
  const Vec3f spot = site_.scene.things().at(old_id).world_from_thing.translation;
  return {old_id, site_.scene.add_at(make_prop(new_prop, random_.next()), spot.cast<double>())};
}

std::vector<ThingId> PropPlacer::place_row() {
  constexpr int kCars = 3, kAttempts = 20;
  const std::size_t kind = rows_++ % 3;
  std::vector<ThingId> row;
  for (int attempt = 0; attempt < kAttempts && row.empty(); ++attempt) {
    const double x = between(random_, 0.1F, 1) * options_.length_m,
                 side = chance(random_, 0.5) ? 1 : -1, y = side * between(random_, 3.2F, 5);
    const auto add = [&](ThingId id) {
      if (id != 0) row.push_back(id);
    };
    for (int car = 0; kind == 0 && car < kCars; ++car)
      add(place_if_clear(make_prop(Prop::car, random_.next()), x, y + side * 2.4 * car, 2.2, 0.9));
    if (kind == 0) continue;
    const Vec3f size = kind == 1
                           ? Vec3f{between(random_, 5, 11), 2.3F, between(random_, 2, 3.6F)}
                           : Vec3f{between(random_, 4, 16), 0.1F, between(random_, 0.8F, 2.2F)};
    add(place_if_clear(make_block(size), x, y, size.x / 2, size.y / 2));
    if (row.empty()) continue;
    add(place_if_clear(make_prop(Prop::person, random_.next()), x + between(random_, -2, 2),
                       y - side * (size.y / 2 + between(random_, 0.4F, 0.9F)), 0, 0.25));
  }
  return row;
}

ThingId PropPlacer::place_if_clear(Thing thing, double x, double y, double half_length_m,
                                   double half_width_m) {
  constexpr int kSpots = 8;
  for (int i = -kSpots; i <= kSpots; ++i) {
    if (!site_.scene.is_clear(x + half_length_m * i / kSpots, y, half_width_m + 0.1)) return 0;
  }
  return site_.scene.add(std::move(thing), x, y);
}

std::optional<Vec3d> PropPlacer::try_beside_street(double radius_m) {
  const double along = between(random_, 0.15F, 1) * options_.length_m;
  const double x = along + between(random_, -2, 2);
  const double out = between(random_, kLaneM + radius_m, options_.farthest_m);
  const double y = chance(random_, 0.5) ? out : -out;
  if (!site_.scene.is_clear(x, y, radius_m + 0.8)) return std::nullopt;
  return Vec3d{x, y, site_.scene.ground().height(x, y)};
}

// The spot is in plain view of the circuit, so that each change can be found.
std::optional<Vec3d> PropPlacer::try_beside_circuit(double radius_m) {
  constexpr double kGapM = 0.3, kSpreadM = 2.5, kStrideM = 0.25;
  const Scene& scene = site_.scene;
  const bool indoors = is_indoors(options_.site);
  const Pose vehicle = site_.circuit.pose_at(random_.uniform(0, site_.circuit.length_m()));
  const double nearest_m = kFootpathM + radius_m, out_m = nearest_m + random_.uniform(0, kSpreadM);
  const double side = chance(random_, 0.5) ? 1 : -1;
  const auto beside = [&](double metres) {
    Vec3d spot = vehicle * Vec3d{0, side * metres, 0};
    if (!indoors) spot.z = scene.ground().height(spot.x, spot.y);
    return spot;
  };
  if (site_.circuit.distance_to(vehicle * Vec3d{0, side * out_m, 0}) < nearest_m)
    return std::nullopt;
  const Vec3d spot = beside(out_m);
  if (!scene.has_room(spot, radius_m + kGapM)) return std::nullopt;
  if (indoors && !scene.is_level_floor(spot, radius_m)) return std::nullopt;
  for (int stride = 1; stride * kStrideM < out_m; ++stride) {
    if (!scene.has_room(beside(stride * kStrideM), kStrideM)) return std::nullopt;
  }
  return spot;
}

}  // namespace changedet::sim
