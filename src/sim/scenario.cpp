#include "sim/scenario.hpp"

#include "sim/dice.hpp"
#include "sim/props.hpp"
#include "sim/street.hpp"

namespace changedet::sim {
namespace {

constexpr double kLaneM = 1.6;  // Nothing is put nearer than this to the middle of the road.

/// Puts the things of both visits into one scene, so that they share ids and keep apart.
class Stagehand {
 public:
  Stagehand(Scene& scene, const ScenarioOptions& options)
      : scene_(scene), options_(options), dice_(options.seed ^ 0x57a6e) {
    for (int i = 0; i < kProps; ++i) deck_.push_back(static_cast<Prop>(i));
    Random(dice_.seed()).shuffle(deck_);
  }

  /// Returns 0 if there is no room.
  ThingId place_any() { return place(deck_[dealt_++ % deck_.size()]); }

  ThingId place(Prop prop) {
    Thing thing = make_prop(prop, dice_.seed());
    const double radius = reach_of(thing);
    for (int attempt = 0; attempt < 200; ++attempt) {
      const double x = dice_(0.15F, 1) * options_.length_m + dice_(-2, 2);
      const double out = dice_(kLaneM + radius, options_.farthest_m);
      const double y = dice_.chance(0.5) ? out : -out;
      if (scene_.is_clear(x, y, radius + 0.8)) return scene_.add(thing, x, y, dice_(0, 2 * kPi));
    }
    return 0;
  }

  /// Something of about one size in the place of another: the hardest change to notice.
  TrueChange replace() {
    constexpr Prop kSwaps[][2] = {{Prop::bush, Prop::person},
                                  {Prop::barrel, Prop::person},
                                  {Prop::bush, Prop::crate},
                                  {Prop::rock, Prop::barrel},
                                  {Prop::bin, Prop::bush}};
    const auto& [old_prop, new_prop] = kSwaps[dice_.seed() % std::size(kSwaps)];
    const ThingId old_id = place(old_prop);
    if (old_id == 0) return {};
    const Vec3f spot = scene_.things().at(old_id).world_from_thing.translation;
    const ThingId new_id = scene_.add(make_prop(new_prop, dice_.seed()), spot.x, spot.y);
    return {Event::replaced, {}, old_id, new_id, {}};
  }

 private:
  static double reach_of(const Thing& thing) {
    float reach = 0;
    for (const Solid& solid : thing.solids) {
      const auto [low, high] = solid.bounds();
      reach = std::max({reach, -low.x, -low.y, high.x, high.y});
    }
    return reach;
  }

  Scene& scene_;
  const ScenarioOptions& options_;
  Dice dice_;
  std::vector<Prop> deck_;
  std::size_t dealt_ = 0;
};

std::vector<TrueChange> stage_changes(Scene& scene, const ScenarioOptions& options) {
  Stagehand hand(scene, options);
  std::vector<TrueChange> changes;
  const auto add = [&](TrueChange change) {
    const ThingId shown = change.after != 0 ? change.after : change.before;
    if (shown == 0) return;
    const Box box = scene.bounds(shown);
    change.name = scene.things().at(shown).thing.name;
    change.box = {box.min + options.world_offset, box.max + options.world_offset};
    changes.push_back(change);
  };
  for (int i = 0; i < options.replaced; ++i) add(hand.replace());
  for (int i = 0; i < options.appeared; ++i) add({Event::appeared, {}, 0, hand.place_any(), {}});
  for (int i = 0; i < options.disappeared; ++i) {
    add({Event::disappeared, {}, hand.place_any(), 0, {}});
  }
  for (int i = 0; i < options.recoloured; ++i) {
    const ThingId id = hand.place(Prop::crate);
    add({Event::recoloured, {}, id, id, {}});
  }
  for (int i = 0; i < options.stayed; ++i) hand.place_any();
  return changes;
}

/// Cars come the other way, and people walk along the road's edge.
std::vector<Mover> make_movers(const ScenarioOptions& options) {
  Dice dice(options.seed ^ 0x303e5);
  std::vector<Mover> movers;
  for (int i = 0; i < options.movers; ++i) {
    const bool drives = i % 3 == 1;
    Mover mover{make_prop(drives ? Prop::car : Prop::person, dice.seed()),
                {options.length_m * dice(0.3F, 1.2F), drives ? 2.0 : -2.2, 0},
                {options.spacing_m * (drives ? -dice(0.8F, 1.5F) : dice(0.25F, 0.5F)), 0, 0}};
    for (Solid& solid : mover.thing.solids) {
      solid.kind = drives ? Class::moving_car : Class::moving_person;
    }
    movers.push_back(mover);
  }
  return movers;
}

/// A turn about the middle of the route, and a shift in a seeded direction.
Pose pose_error(const ScenarioOptions& options) {
  Dice dice(options.seed ^ 0xe5505);
  const double bearing = dice(0, 2 * kPi);
  const double yaw_rad = radians(options.yaw_error_deg) * (dice.chance(0.5) ? 1 : -1);
  const Vec3d middle{options.length_m / 2, 0, 0};
  const Vec3d shift = Vec3d{std::cos(bearing), std::sin(bearing), 0} * options.position_error_m;
  return Pose::from_yaw(yaw_rad, middle + shift) * Pose::from_translation(-middle);
}

}  // namespace

Scene Drive::scene_at(std::size_t frame) const {
  Scene now = scene;
  for (const auto& [thing, start, step] : movers) {
    const Vec3d spot = start + step * static_cast<double>(frame);
    now.add(thing, spot.x, spot.y, std::atan2(step.y, step.x));
  }
  return now;
}

Sweep Drive::sweep(std::size_t frame) const {
  const Pose pose = route.at(frame) * lidar.vehicle_from_sensor();
  Sweep sweep = cast(scene_at(frame), lidar, pose, scramble(seed) + frame, weather);
  sweep.world_from_sensor = reported_from_world * pose;
  return sweep;
}

Picture Drive::picture(std::size_t frame) const {
  const Pose pose = route.at(frame) * camera.vehicle_from_camera();
  Picture picture =
      render(scene_at(frame), camera, pose, scramble(seed) + frame, lighting, weather.wind_m);
  picture.world_from_camera = reported_from_world * pose;
  return picture;
}

std::vector<Pose> straight_route(const Scene& scene, double from_x, double to_x, double spacing_m,
                                 double y) {
  const bool back = to_x < from_x;
  const auto steps = static_cast<int>(std::abs(to_x - from_x) / spacing_m + 1e-9);
  std::vector<Pose> route;
  for (int i = 0; i <= steps; ++i) {
    route.push_back(scene.vehicle_pose(from_x + (back ? -i : i) * spacing_m, y, back ? kPi : 0));
  }
  return route;
}

const char* name_of(Event event) {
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
  Scene scene = make_street(options.seed, options.length_m, options.terrain);
  const std::vector<TrueChange> changes = stage_changes(scene, options);
  const Pose offset = Pose::from_translation(options.world_offset);

  // The second drive does not stop where the first did.
  double from_x = 0.3 * options.spacing_m, to_x = options.length_m + from_x;
  if (options.opposite) std::swap(from_x, to_x);
  Scenario scenario{
      {options.before, scene, straight_route(scene, 0, options.length_m, options.spacing_m),
       make_movers(options), offset, 2 * options.seed},
      {options.after,
       scene,
       straight_route(scene, from_x, to_x, options.spacing_m, options.lane_shift_m),
       {},
       offset * pose_error(options),
       2 * options.seed + 1},
      changes};
  for (const TrueChange& change : changes) {
    if (change.event == Event::recoloured) {
      scenario.after.scene.recolour(change.after, {30, 80, 200});
    } else {
      scenario.before.scene.remove(change.after);
      scenario.after.scene.remove(change.before);
    }
  }
  return scenario;
}

}  // namespace changedet::sim
