#include "sim/scenario.hpp"

#include "changedet/core/error.hpp"
#include "sim/placement.hpp"
#include "sim/world/random_draws.hpp"

namespace changedet::sim {
namespace {

void check_site(const ScenarioOptions& options) {
  if (options.site == SiteKind::street) {
    if (options.scans == 0 || std::abs(options.lane_shift_m) <= 0.8) return;
    throw Error(ErrorCode::invalid_argument,
                "laps of the street leave room for a lane shift of at most 0.8 m");
  }
  const int shortest_m = options.site == SiteKind::two_storey ? 20 : 10;  // A ramp needs room.
  if (options.length_m < shortest_m || options.length_m > 200) {
    throw Error(ErrorCode::invalid_argument,
                "this site's length must be from " + std::to_string(shortest_m) + " to 200 m");
  }
  if (options.movers > 0 || options.crowd > 0 || options.rows > 0)
    throw Error(ErrorCode::invalid_argument, "only the street has movers, crowds and rows");
}

Site make_site(const ScenarioOptions& options) {
  check_site(options);
  switch (options.site) {
    case SiteKind::indoor:
      return make_indoor_site(options.seed, options.length_m);
    case SiteKind::two_storey:
      return make_two_storey_site(options.seed, options.length_m);
    case SiteKind::forest:
      return make_forest_site(options.seed, options.length_m, options.terrain);
    default:
      return make_street_site(options.seed, options.length_m, options.terrain);
  }
}

/// It starts `start_m` along the site's way, and keeps `left_m` to the left of it.
std::vector<Pose> make_route(const Site& site, const ScenarioOptions& options, double start_m,
                             double left_m, bool reversed) {
  const bool street = options.site == SiteKind::street;
  if (street && options.scans == 0) {
    double from_x = start_m, to_x = options.length_m + start_m;
    if (reversed) std::swap(from_x, to_x);
    return straight_route(site.scene, from_x, to_x, options.spacing_m, left_m);
  }
  const int lap = static_cast<int>(site.circuit.length_m() / options.spacing_m) + 1;
  std::vector<Pose> route(options.scans > 0 ? options.scans : lap);
  const double step_m = reversed ? -options.spacing_m : options.spacing_m;
  for (std::size_t i = 0; i < route.size(); ++i) {
    const double distance_m = start_m + static_cast<double>(i) * step_m;
    route[i] = site.circuit.pose_at(distance_m, street ? 0 : left_m, reversed);
    if (street) route[i].translation.y += left_m;  // Its turns are too tight to cut.
    if (is_indoors(options.site)) continue;
    const Vec3d at = route[i].translation, ahead = route[i].rotate({1, 0, 0});
    route[i] = site.scene.vehicle_pose(at.x, at.y, std::atan2(ahead.y, ahead.x));
  }
  return route;
}

std::vector<TrueChange> place_changes(Site& site, const ScenarioOptions& options) {
  PropPlacer placer(site, options);
  const Scene& scene = site.scene;
  std::vector<TrueChange> changes;
  const auto add = [&](TrueChange change) {
    const ThingId shown = change.after != 0 ? change.after : change.before;
    if (shown == 0) return;
    const Box box = scene.bounds(shown);
    change.name = scene.things().at(shown).thing.name;
    change.box = {box.min + options.world_offset, box.max + options.world_offset};
    changes.push_back(change);
  };
  const auto add_in_turn = [&](int turn, ThingId id) {
    add(turn % 2 == 0 ? TrueChange{TrueEvent::appeared, {}, 0, id, {}}
                      : TrueChange{TrueEvent::disappeared, {}, id, 0, {}});
  };
  for (int i = 0; i < options.rows; ++i) {
    const std::vector<ThingId> row = placer.place_row();
    for (const ThingId id : row) add_in_turn(i, id);
    if (i % 2 == 1 && !row.empty())
      add({TrueEvent::appeared, {}, 0, placer.place_within(row[0]), {}});
  }
  for (int i = 0; i < options.replaced; ++i) {
    const auto [old_id, new_id] = placer.place_swap();
    add({TrueEvent::replaced, {}, old_id, new_id, {}});
  }
  for (int i = 0; i < options.appeared; ++i)
    add({TrueEvent::appeared, {}, 0, placer.place_any(), {}});
  for (int i = 0; i < options.disappeared; ++i) {
    add({TrueEvent::disappeared, {}, placer.place_any(), 0, {}});
  }
  for (int i = 0; i < options.recoloured; ++i) {
    const ThingId id = placer.place(Prop::crate);
    add({TrueEvent::recoloured, {}, id, id, {}});
  }
  for (int i = 0; i < options.stayed; ++i) placer.place_any();
  for (int i = 0; i < options.small; ++i) add_in_turn(i, placer.place_small());
  for (int i = 0; i < options.panels; ++i) add_in_turn(i, placer.place_panel());
  int buildings = 0;
  for (const auto& [id, placed] : scene.things()) {
    const float x = placed.bounds.centre().x;
    if (placed.thing.name == "building" && x > 0 && x < options.length_m &&
        buildings < options.buildings)
      add_in_turn(buildings++, id);
  }
  return changes;
}

/// Cars come the other way, and people walk along the road's edge.
std::vector<Mover> make_movers(const ScenarioOptions& options) {
  Random random(options.seed ^ 0x303e5);
  std::vector<Mover> movers;
  for (int i = 0; i < options.movers; ++i) {
    const bool drives = i % 3 == 1;
    Mover mover{
        make_prop(drives ? Prop::car : Prop::person, random.next()),
        {options.length_m * between(random, 0.3F, 1.2F), drives ? 2.0 : -2.2, 0},
        {options.spacing_m * (drives ? -between(random, 0.8F, 1.5F) : between(random, 0.25F, 0.5F)),
         0, 0}};
    movers.push_back(mover);
  }
  for (int i = 0; i < options.crowd; ++i) {
    const double heading = between(random, -0.2F, 0.2F) + (chance(random, 0.5) ? kPi : 0);
    const Vec3d step = Vec3d{std::cos(heading), std::sin(heading), 0} * between(random, 0.3F, 0.9F);
    const double y = between(random, 2.5F, 8) * (chance(random, 0.5) ? 1 : -1);
    movers.push_back({make_prop(Prop::person, random.next()),
                      {options.length_m * between(random, 0, 1), y, 0},
                      step});
  }
  for (Mover& mover : movers) {
    for (Solid& solid : mover.thing.solids)
      solid.kind = mover.thing.name == "car" ? Class::moving_car : Class::moving_person;
  }
  return movers;
}

/// A turn about the middle of the route, and a shift in a seeded direction.
Pose pose_error(const ScenarioOptions& options) {
  Random random(options.seed ^ 0xe5505);
  const double bearing = between(random, 0, 2 * kPi);
  const double yaw_rad = radians(options.yaw_error_deg) * (chance(random, 0.5) ? 1 : -1);
  const Vec3d middle{options.length_m / 2, 0, 0};
  const Vec3d shift = Vec3d{std::cos(bearing), std::sin(bearing), 0} * options.position_error_m;
  return Pose::from_yaw(yaw_rad, middle + shift) * Pose::from_translation(-middle);
}

/// It is level, as an IMU keeps it, and turned by at least 30 degrees from the map.
Pose odometry_from_world(const Drive& drive) {
  const double yaw_rad = radians(Random(drive.seed ^ 0x0d0).uniform(30, 330));
  return Pose::from_yaw(yaw_rad) * Pose::from_translation(-drive.true_lidar_pose(0).translation);
}

}  // namespace

const char* name_of(TrueEvent event) {
  constexpr const char* kNames[] = {"appeared", "disappeared", "replaced", "recoloured"};
  return kNames[static_cast<int>(event)];
}

const TrueChange* Scenario::change_of(ThingId thing) const {
  for (const TrueChange& change : changes) {
    if (thing != 0 && (thing == change.before || thing == change.after)) return &change;
  }
  return nullptr;
}

Scenario make_scenario(const ScenarioOptions& options) {
  Site site = make_site(options);
  const std::vector<TrueChange> changes = place_changes(site, options);
  const Pose offset = Pose::from_translation(options.world_offset);
  const double interval_s = options.spacing_m / options.speed_mps;

  // The second drive does not stop where the first did.
  Scenario scenario{
      {options.before, site.scene, make_route(site, options, 0, 0, false), make_movers(options),
       offset, 2 * options.seed, interval_s},
      {options.after,
       site.scene,
       make_route(site, options, 0.3 * options.spacing_m, options.lane_shift_m, options.opposite),
       {},
       offset * pose_error(options),
       2 * options.seed + 1,
       interval_s},
      changes};
  if (options.odometry_from_zero)
    scenario.after.reported_from_world = odometry_from_world(scenario.after);
  Random arrival(options.seed ^ 0xa441e);
  for (const TrueChange& change : changes) {
    if (options.arriving && change.event == TrueEvent::appeared)
      scenario.after.arrivals[change.after] = arrival.below(scenario.after.size());
    if (change.event == TrueEvent::recoloured) {
      scenario.after.scene.recolour(change.after, {30, 80, 200});
    } else {
      scenario.before.scene.remove(change.after);
      scenario.after.scene.remove(change.before);
    }
  }
  for (const auto& [id, placed] : site.scene.things()) {
    if (scenario.change_of(id) != nullptr) continue;
    scenario.before.scene.thin_foliage(id, static_cast<float>(options.leaves_before));
    scenario.after.scene.thin_foliage(id, static_cast<float>(options.leaves_after));
  }
  return scenario;
}

}  // namespace changedet::sim
