// Finds free spots for the loose things of a scenario.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/core/random.hpp"
#include "sim/scenario.hpp"
#include "sim/sites/props.hpp"

namespace changedet::sim {

/// Puts the things of both visits into one scene, so that they share ids and keep apart.
class PropPlacer {
 public:
  /// It borrows both.
  PropPlacer(Site& site, const ScenarioOptions& options);

  /// These return 0 if there is no room.
  ThingId place(Thing thing);
  ThingId place(Prop prop) { return place(make_prop(prop, random_.next())); }
  ThingId place_small();
  ThingId place_panel();
  ThingId place_any() { return place(props_[placed_++ % props_.size()]); }

  /// An old thing and a new one of about its size, on one spot: the hardest change to notice.
  std::pair<ThingId, ThingId> place_swap();

  /// Large things that stand close together beside the street: parked cars, or a lorry or a fence
  /// with someone by it. Those that find no room are left out.
  std::vector<ThingId> place_row();

  /// A person on the spot of a thing that is wide enough to have held them; otherwise 0.
  ThingId place_within(ThingId thing);

 private:
  ThingId place_if_clear(Thing thing, double x, double y, double half_length_m,
                         double half_width_m);
  std::optional<Vec3d> try_beside_street(double radius_m);
  std::optional<Vec3d> try_beside_circuit(double radius_m);

  Site& site_;
  const ScenarioOptions& options_;
  Random random_;
  std::vector<Prop> props_;
  std::size_t placed_ = 0, rows_ = 0;
};

}  // namespace changedet::sim
