// Tells which of a drive's changes are like those that came and went in earlier patrols, and what
// the next patrol should remember.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/changes/body.hpp"
#include "changedet/changes/human_size.hpp"
#include "changedet/changes/protrusion.hpp"
#include "changedet/changes/routine_memory.hpp"
#include "changedet/changes/tracker.hpp"
#include "changedet/score/floor.hpp"

namespace changedet {

/// By a change's id: what is there, what has gone, or both.
using BodiesById = std::map<std::uint64_t, std::vector<Body>>;

struct RoutineHistory {
  std::vector<Body> departed;
  BodiesById open;
};

class Routine {
 public:
  /// What was last seen over `patrols` ago is forgotten.
  Routine(RoutineHistory since, std::uint32_t patrols)
      : is_on_(patrols > 0),
        earlier_(aged(std::move(since.open), patrols)),
        memory_(aged(std::move(since.departed), patrols), missing_in(earlier_)) {}

  /// After each scan.
  void update(const ChangeTracker& tracker, const Visits& visits) {
    if (!is_on_) return;
    tracker.for_each_standing([&](const Track& track) {
      Entry& entry = entries_[track.change.id];
      if (!is_due(entry, track, visits)) return;
      const ChangeVoxels& voxels = track.latest.voxels;
      entry = {bodies_of(voxels, visits), voxels.present.size(), voxels.gone.size(), visits.scan};
      entry.is_routine = are_routine(entry.bodies);
    });
  }

  /// For a change of this drive that has ended.
  void forget(std::uint64_t id) { entries_.erase(id); }

  bool is_routine(std::uint64_t id) const {
    const auto found = entries_.find(id);
    return found != entries_.end() && found->second.is_routine;
  }

  /// For a change of the last patrol.
  bool was_routine(std::uint64_t id) const { return are_routine(earlier_bodies(id)); }

  /// Both lists are of the last patrol's changes: those found to have `left`, and those that stay
  /// open because they were `not_seen`.
  RoutineHistory history(const std::vector<std::uint64_t>& left,
                         const std::vector<std::uint64_t>& not_seen) const {
    std::vector<Body> bodies;
    for (const std::uint64_t id : left) {
      for (const Body& body : earlier_bodies(id)) bodies.push_back(body);
    }
    RoutineHistory next{memory_.learn(bodies), {}};
    for (const std::uint64_t id : not_seen) next.open[id] = earlier_bodies(id);
    for (const auto& [id, entry] : entries_) next.open[id] = entry.bodies;
    return next;
  }

 private:
  struct Entry {
    std::vector<Body> bodies;
    std::size_t present = 0, gone = 0;  ///< Its voxels, and the scan, when it was described.
    std::uint32_t scan = 0;
    bool is_routine = false;
  };

  static std::vector<Body> aged(std::vector<Body> bodies, std::uint32_t patrols) {
    const auto is_forgotten = [&](const Body& body) { return body.age >= patrols; };
    bodies.erase(std::remove_if(bodies.begin(), bodies.end(), is_forgotten), bodies.end());
    for (Body& body : bodies) ++body.age;
    return bodies;
  }

  static BodiesById aged(BodiesById open, std::uint32_t patrols) {
    for (auto& [id, bodies] : open) bodies = aged(std::move(bodies), patrols);
    return open;
  }

  static std::vector<Body> missing_in(const BodiesById& open) {
    std::vector<Body> missing;
    for (const auto& [id, bodies] : open) {
      std::copy_if(bodies.begin(), bodies.end(), std::back_inserter(missing),
                   [](const Body& body) { return body.source == Body::Source::map; });
    }
    return missing;
  }

  /// When it has grown or shrunk, and now and then while more of its body may come into view.
  static bool is_due(const Entry& entry, const Track& track, const Visits& visits) {
    constexpr std::uint32_t kScansPerLook = 8;
    const auto differs = [](std::size_t a, std::size_t b) {
      return 8 * std::max(a, b) > 9 * std::min(a, b);
    };
    return differs(entry.present, track.latest.voxels.present.size()) ||
           differs(entry.gone, track.latest.voxels.gone.size()) ||
           (track.latest.shown > 0 && visits.scan - entry.scan >= kScansPerLook);
  }

  std::vector<Body> earlier_bodies(std::uint64_t id) const {
    const auto found = earlier_.find(id);
    return found == earlier_.end() ? std::vector<Body>{} : found->second;
  }

  bool are_routine(const std::vector<Body>& bodies) const {
    return !bodies.empty() && std::all_of(bodies.begin(), bodies.end(), [&](const Body& body) {
      return memory_.is_routine(body);
    });
  }

  /// None for what could be people. They are never routine, so that nobody can hide by standing
  /// where others have stood.
  std::vector<Body> bodies_of(const ChangeVoxels& change, const Visits& visits) {
    std::vector<Body> bodies;
    if (!change.present.empty()) {
      const std::optional<Body> present = body_of(change.present, ChangeKind::appeared, visits);
      if (!present) return {};
      bodies.push_back(*present);
    }
    // A few gone voxels beside a new thing are its rim, and no object.
    if (5 * change.gone.size() > change.present.size()) {
      if (const auto gone = body_of(change.gone, ChangeKind::disappeared, visits))
        bodies.push_back(*gone);
    }
    return bodies;
  }

  std::optional<Body> body_of(const VoxelSet& part, ChangeKind kind, const Visits& visits) {
    const Vec3f up = up_in(visits);
    const Lattice lattice(visits.voxel_size_m, part[0].key);
    std::vector<Vec3f> points;
    for (const auto& [key, voxel] : part) points.push_back(lattice.position(key, voxel));
    const Dimensions size(points, up);
    const bool is_present = kind != ChangeKind::disappeared;
    if (is_present && size.is_compact()) return std::nullopt;

    float foot = size.bottom;
    for (const Surfel* surfel : BodyFinder(visits, kind, up).rest_of(part)) {
      points.push_back(position_in(lattice, *surfel));
      foot = std::min(foot, dot(points.back(), up));
    }
    const float share = static_cast<float>(part.size()) / static_cast<float>(points.size());
    if (is_present && (could_be_people(size, foot, share < 0.5F) ||
                       has_human_protrusion(points, part.size(), up, foot)))
      return std::nullopt;
    Body body = Body::fit(points, lattice.to_world(Vec3f{}));
    body.changed_share = share;
    body.source = is_present ? Body::Source::drive : Body::Source::map;
    return body;
  }

  Vec3f up_in(const Visits& visits) {
    constexpr std::uint32_t kScansPerLook = 16;
    if (!up_ || visits.scan - up_scan_ >= kScansPerLook) {
      up_ =
          find_up(visits).value_or(visits.sensor.value_or(Pose{}).rotate({0, 0, 1}).cast<float>());
      up_scan_ = visits.scan;
    }
    return *up_;
  }

  bool is_on_;
  BodiesById earlier_;
  RoutineMemory memory_;
  std::map<std::uint64_t, Entry> entries_;  // Of the active changes.
  std::optional<Vec3f> up_;
  std::uint32_t up_scan_ = 0;
};

}  // namespace changedet
