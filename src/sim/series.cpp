#include "sim/series.hpp"

#include "changedet/core/error.hpp"
#include "sim/sites/props.hpp"
#include "sim/sites/structures.hpp"
#include "sim/world/random_draws.hpp"

namespace changedet::sim {
namespace {

/// The lane runs along x. On its right are bays all along. On its left are bays for the first half,
/// and then a lawn, with the pallets' spot at its end. Behind that side stands a row of garages.
class CarPark {
 public:
  CarPark(const ScenarioOptions& options, int day)
      : length_m_(options.length_m),
        scene_(options.terrain, options.seed),
        site_random_(options.seed),
        random_(scramble(options.seed) + day) {
    build_garages();
    build_surroundings();
  }

  /// Cars in most bays. One is kept free and another taken, for the intruders.
  void park_cars(bool has_intruder) {
    for (int bay = 0; bay_x(bay) < length_m_ - kPitchM; ++bay) {
      const bool is_taken = chance(random_, kOccupancy);
      if (has_intruder && bay == kFreeBay) continue;
      if (is_taken || (has_intruder && bay == kTakenBay)) park(bay_x(bay), -kRowM);
    }
    for (int bay = 0; bay_x(bay) < length_m_ / 2; ++bay) {
      if (chance(random_, kOccupancy)) park(bay_x(bay), kRowM);
    }
  }

  void deliver_pallets() {
    if (!chance(random_, 0.5)) return;
    const Vec3d at{length_m_ - 2 + between(random_, -0.1F, 0.1F),
                   3.5 + between(random_, -0.1F, 0.1F), between(random_, 0.9F, 1.1F)};
    scene_.add(make_block(Vec3d{1.2, 1, at.z}.cast<float>(), 0, any_wood(random_)), at.x, at.y);
  }

  /// The people come back to the same bay, as those who would hide in a routine might.
  Intruder add_intruder(int number) {
    const double lawn_x = length_m_ / 2 + between(random_, 5, 7);
    switch (number % 6) {
      case 1:
        return add("crate in the lane", Prop::crate, length_m_ * between(random_, 0.2F, 0.8F), 1.9);
      case 2:
        return add("car on the lawn", Prop::car, lawn_x, kRowM);
      case 3:
        return add("person lying in a bay", Prop::lying_person, bay_x(kFreeBay), 1.5 - kRowM);
      case 4:
        return add("person by a parked car", Prop::person, bay_x(kTakenBay), 3 - kRowM);
      default:
        return add("person in a bay", Prop::person, bay_x(kFreeBay),
                   1.8 - 0.6 * (number % 4) - kRowM);
    }
  }

  const Scene& scene() const { return scene_; }

 private:
  static constexpr double kPitchM = 2.7, kRowM = 5.4, kOccupancy = 0.7;
  static constexpr int kFreeBay = 3, kTakenBay = 5;

  static double bay_x(int bay) { return 3 + kPitchM * bay; }

  void park(double x, double y) {
    const Vec3d error{between(random_, -0.2F, 0.2F), between(random_, -0.25F, 0.25F),
                      between(random_, -0.04F, 0.04F)};
    const double heading = chance(random_, 0.5) ? kPi / 2 : -kPi / 2;
    scene_.add(make_prop(Prop::car, random_.next()), x + error.x, y + error.y, heading + error.z);
  }

  Intruder add(const char* name, Prop prop, double x, double y) {
    return {name, scene_.bounds(scene_.add(make_prop(prop, random_.next()), x, y))};
  }

  /// Each is open on about half the days.
  void build_garages() {
    constexpr float kDoorM = 3, kWallM = 10, kHeightM = 4, kDepthM = 5, kFrontM = 10.5;
    const Material brick{{165, 92, 70}, 0.35F, Pattern::facade}, paint = any_paint(site_random_);
    for (int unit = 0; unit * (kWallM + kDoorM) < length_m_ + kWallM; ++unit) {
      const double wall_x = unit * (kWallM + kDoorM) - 1, door_x = wall_x + (kWallM + kDoorM) / 2;
      scene_.add(make_block({kWallM, kDepthM, kHeightM}, 0, brick), wall_x, kFrontM + kDepthM / 2);
      scene_.add(make_block({kDoorM, 0.3F, kHeightM}, 0, brick), door_x, kFrontM + kDepthM);
      if (door_x < length_m_ && chance(random_, 0.5))
        scene_.add(make_block({kDoorM, 0.1F, kDoorM}, 0, paint), door_x, kFrontM + 0.2);
    }
  }

  void build_surroundings() {
    for (int lot = -1; lot * 14 < length_m_ + 14; ++lot) {
      const double x = lot * 14 + between(site_random_, -1, 1);
      const float length = between(site_random_, 7, 11);
      scene_.add(make_building(length, 7, site_random_.next()), x, -18);
      scene_.add(make_tree(site_random_.next()), x + 5, -11.5);
      scene_.add(make_lamp(site_random_.next()), x, -9);
    }
  }

  double length_m_;
  Scene scene_;
  Random site_random_, random_;  // The same on every day, and the day's own.
};

}  // namespace

DayOfPatrol make_day(const ScenarioOptions& options, int day) {
  if (options.length_m < 24 || options.length_m > 500)
    throw Error(ErrorCode::invalid_argument, "a car park's length must be from 24 to 500 m");
  const bool has_intruder = day >= kFirstIntrusion && (day - kFirstIntrusion) % 2 == 0;
  CarPark park(options, day);
  park.park_cars(has_intruder);
  park.deliver_pallets();
  std::optional<Intruder> intruder;
  if (has_intruder) intruder = park.add_intruder((day - kFirstIntrusion) / 2);

  const std::uint64_t seed = scramble(options.seed ^ 0xda7) + day;
  Random random(seed);
  const double start_x = random.uniform() * options.spacing_m - 2;
  const double lane_y = options.lane_shift_m * random.uniform(-1, 1);
  return {{day == 0 ? options.before : options.after,
           park.scene(),
           straight_route(park.scene(), start_x, start_x + options.length_m + 2, options.spacing_m,
                          lane_y),
           {},
           {},
           seed,
           options.spacing_m / options.speed_mps},
          intruder};
}

}  // namespace changedet::sim
