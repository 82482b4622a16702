#include "facade/earlier_changes.hpp"

#include <algorithm>

namespace changedet {
namespace {

/// Gives a thing that was seen from one side some depth, and allows for alignment error.
constexpr double kBoxMarginM = 0.25;
/// A second look may show more of a thing. Past this ratio of volumes it is another thing.
constexpr double kMostGrowth = 4;

double volume_of(const Box& box) {
  const Vec3d size = box.size();
  return box.empty() ? 0 : size.x * size.y * size.z;
}

double shared_volume(const Box& a, const Box& b) {
  return volume_of(
      {{std::max(a.min.x, b.min.x), std::max(a.min.y, b.min.y), std::max(a.min.z, b.min.z)},
       {std::min(a.max.x, b.max.x), std::min(a.max.y, b.max.y), std::min(a.max.z, b.max.z)}});
}

/// The boxes' intersection over union, or 0 if they are not one thing's. A camera's boxes are in
/// pixels of different photos, so only its detector can tell.
double box_likeness(const Change& now, const Change& earlier) {
  if (now.sensor != Sensor::lidar || earlier.sensor != Sensor::lidar) return 0;
  if ((now.kind == ChangeKind::disappeared) != (earlier.kind == ChangeKind::disappeared)) return 0;
  const Box a = now.box.grown(kBoxMarginM), b = earlier.box.grown(kBoxMarginM);
  const double shared = shared_volume(a, b), volume = volume_of(a), before = volume_of(b);
  if (2 * shared <= std::min(volume, before) || volume > kMostGrowth * before) return 0;
  return shared / (volume + before - shared);
}

}  // namespace

const AcceptedEvidence* EarlierChanges::find(std::uint64_t id) const {
  const auto found = std::find_if(changes_.begin(), changes_.end(),
                                  [&](const auto& earlier) { return earlier.change.id == id; });
  return found == changes_.end() ? nullptr : &*found;
}

std::uint64_t EarlierChanges::last_id() const {
  std::uint64_t last = 0;
  for (const AcceptedEvidence& earlier : changes_) last = std::max(last, earlier.change.id);
  return last;
}

const AcceptedEvidence* EarlierChanges::best_match(Sensor sensor,
                                                   const ChangeIds::IsSame& likeness) const {
  const AcceptedEvidence* best = nullptr;
  double most = 0;
  for (const AcceptedEvidence& earlier : changes_) {
    const double found = earlier.change.sensor == sensor ? likeness(earlier) : 0;
    if (found <= most) continue;
    most = found;
    best = &earlier;
  }
  return best;
}

std::uint64_t EarlierChanges::claim(const Change& change, const ChangeIds::IsSame& likeness) {
  const AcceptedEvidence* match = best_match(change.sensor, [&](const AcceptedEvidence& earlier) {
    if (is_claimed(earlier.change.id)) return 0.0;
    return likeness ? likeness(earlier) : box_likeness(change, earlier.change);
  });
  if (match == nullptr) return 0;
  claimed_.insert(match->change.id);
  return match->change.id;
}

MarkedChange EarlierChanges::mark(const Change& change) const {
  // An id is given at the first glimpse. The whole box says whether that was right.
  const AcceptedEvidence* match = find(change.id);
  if (change.sensor == Sensor::lidar && !(match && box_likeness(change, match->change) > 0)) {
    match = best_match(Sensor::lidar, [&](const AcceptedEvidence& earlier) {
      return box_likeness(change, earlier.change);
    });
  }
  if (match == nullptr) return {change, Mark::is_new, 0, change.first_seen.time_s};
  return {change, Mark::still_there, match->change.id, match->change.first_seen.time_s};
}

std::vector<MarkedChange> EarlierChanges::mark(
    const std::vector<Change>& standing,
    const std::function<bool(const AcceptedEvidence&)>& is_resolved) const {
  std::vector<MarkedChange> marked;
  std::set<std::uint64_t> found;
  for (const Change& change : standing) {
    marked.push_back(mark(change));
    found.insert({change.id, marked.back().earlier_id});
  }
  for (const AcceptedEvidence& earlier : changes_) {
    const Change& change = earlier.change;
    if (found.count(change.id) > 0) continue;
    marked.push_back({change, is_resolved(earlier) ? Mark::resolved : Mark::not_seen, change.id,
                      change.first_seen.time_s});
  }
  std::sort(marked.begin(), marked.end(),
            [](const auto& a, const auto& b) { return a.change.id < b.change.id; });
  return marked;
}

bool is_edited_away(const Change& change, const MapEdits& edits) {
  if (change.sensor == Sensor::lidar && edits.ignores(change.box.centre())) return true;
  return std::any_of(edits.accepted.begin(), edits.accepted.end(), [&](const auto& edit) {
    return edit.change.id == change.id && edit.change.kind == change.kind &&
           edit.change.box.overlaps(change.box);
  });
}

}  // namespace changedet
