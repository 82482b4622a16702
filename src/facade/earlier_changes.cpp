#include "facade/earlier_changes.hpp"

#include <algorithm>

namespace changedet {

const AcceptedEvidence* EarlierChanges::find(std::uint64_t id) const {
  const auto found = std::find_if(open_.begin(), open_.end(),
                                  [&](const auto& earlier) { return earlier.change.id == id; });
  return found == open_.end() ? nullptr : &*found;
}

std::uint64_t EarlierChanges::last_id() const {
  std::uint64_t last = 0;
  for (const AcceptedEvidence& earlier : open_) last = std::max(last, earlier.change.id);
  for (const Change& change : closed_) last = std::max(last, change.id);
  return last;
}

const AcceptedEvidence* EarlierChanges::best_match(Sensor sensor,
                                                   const ChangeIds::IsSame& likeness) const {
  const AcceptedEvidence* best = nullptr;
  double most = 0;
  for (const AcceptedEvidence& earlier : open_) {
    const double found = earlier.change.sensor == sensor ? likeness(earlier) : 0;
    if (found <= most) continue;
    most = found;
    best = &earlier;
  }
  return best;
}

std::uint64_t EarlierChanges::claim(const Change& change, const ChangeIds::IsSame& likeness) {
  const AcceptedEvidence* match = best_match(change.sensor, [&](const AcceptedEvidence& earlier) {
    return claimed_.count(earlier.change.id) > 0 ? 0 : likeness(earlier);
  });
  if (match == nullptr) return 0;
  claimed_.insert(match->change.id);
  return match->change.id;
}

MarkedChange EarlierChanges::mark(const Change& change, const Succession& succession) const {
  // An id is given at the first glimpse. The whole change says whether that was right.
  const AcceptedEvidence* match = find(change.id);
  if (match == nullptr || succession.likeness(*match) == 0)
    match = best_match(change.sensor, succession.likeness);
  if (match == nullptr) return {change, Mark::is_new, 0, change.first_seen.time_s};
  return {change, Mark::still_there, match->change.id, match->change.first_seen.time_s};
}

std::vector<MarkedChange> EarlierChanges::mark(
    const std::vector<Change>& standing,
    const std::function<Succession(const Change&)>& succession_of,
    const std::function<bool(const AcceptedEvidence&)>& is_resolved) const {
  std::vector<MarkedChange> marked;
  std::set<std::uint64_t> continued;
  for (const Change& change : standing) {
    const Succession succession = succession_of(change);
    marked.push_back(mark(change, succession));
    continued.insert({change.id, marked.back().earlier_id});
    for (const AcceptedEvidence& earlier : open_) {
      if (earlier.change.sensor == change.sensor && succession.includes(earlier) &&
          !is_resolved(earlier))
        continued.insert(earlier.change.id);
    }
  }
  const auto add = [&](const Change& change, Mark mark) {
    marked.push_back({change, mark, change.id, change.first_seen.time_s});
  };
  for (const AcceptedEvidence& earlier : open_) {
    if (continued.count(earlier.change.id) == 0)
      add(earlier.change, is_resolved(earlier) ? Mark::resolved : Mark::not_seen);
  }
  for (const Change& change : closed_) add(change, Mark::resolved);
  std::sort(marked.begin(), marked.end(),
            [](const auto& a, const auto& b) { return a.change.id < b.change.id; });
  return marked;
}

}  // namespace changedet
