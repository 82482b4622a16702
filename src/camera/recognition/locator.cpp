#include "camera/recognition/locator.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "camera/places/neighbours.hpp"
#include "camera/recognition/search.hpp"
#include "camera/recognition/signatures.hpp"

namespace changedet::camera {
namespace {

constexpr float kRecognised = 1.5F;  // Above `kAlike`, since a search picks out look-alikes.
constexpr PlaceId kSlice = 256;

/// An unmistakable match wins alone. Among fainter ones, the sequence's credit counts too.
ScoredPlace best_match(const std::vector<ScoredPlace>& matches, const PlaceSequence& sequence) {
  const auto rank = [&](const ScoredPlace& match) {
    const bool alone = match.likeness >= kUnmistakable;
    return std::pair(alone, match.likeness + (alone ? 0 : sequence.credit_for(match.place.id)));
  };
  return *std::max_element(matches.begin(), matches.end(),
                           [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

/// Lowe's ratio test: a faint match is no answer if another stretch of the route does nearly as
/// well.
bool is_ambiguous(const ScoredPlace& best, float credit, const std::vector<ScoredPlace>& matches) {
  constexpr float kNearly = 0.8F;
  return best.likeness < kUnmistakable &&
         std::any_of(matches.begin(), matches.end(), [&](const ScoredPlace& other) {
           return std::abs(other.place.id - best.place.id) > 1 &&
                  other.likeness > kNearly * (best.likeness + credit);
         });
}

}  // namespace

Locator::Locator(const PlaceIndex& index, const PlaceModel& model, Workers& workers,
                 double budget_mb)
    : index_(index), model_(model), workers_(workers), cache_(index, model, workers, budget_mb) {}

Location Locator::locate(const PlainPhoto& photo, const std::optional<Pose>& pose,
                         const Query& query) {
  const auto named = pose ? places_at(index_, *pose, photo.size()) : std::vector<PlaceRecord>{};
  Location found = by_pose(named, query);
  if (!found.place) found = by_sight(photo, query, index_.header().next_id, pose.has_value());
  if (!found.place && !named.empty()) found.status = FrameStatus::lost;
  return remember(found);
}

Location Locator::recognise(const PlainPhoto& photo, const Query& query, PlaceId end) {
  return remember(by_sight(photo, query, end, false));
}

Location Locator::most_alike(const std::vector<PlaceRecord>& places, const Query& query) {
  Location best;
  for (const PlaceRecord& record : places) {
    auto place = cache_.get(record.id);
    const float likeness = query.likeness(*place);
    if (!best.place || likeness > best.likeness) {
      best = {FrameStatus::ok, record, std::move(place), likeness};
    }
  }
  return best;
}

Location Locator::by_pose(const std::vector<PlaceRecord>& places, const Query& query) {
  Location found = most_alike(places, query);
  const PlaceId named = found.record.id;
  if (found.place && (!steady_ || trust_.is_sudden_drop(found.likeness - aliasing_))) {
    found = climb(found, query, index_.header().next_id);
    aliasing_ = aliasing_of_route(found.record, query);
  }
  const bool accepted = trust_.accept(found.likeness - aliasing_);
  steady_ = accepted && found.record.id == named;
  if (accepted) sequence_ = {};
  return accepted ? found : Location{};
}

Location Locator::by_sight(const PlainPhoto& photo, const Query& query, PlaceId end, bool in_part) {
  if (last_.status == FrameStatus::ok && last_.record.size.has_shape_of(photo.size())) {
    Location nearby = climb(most_alike({last_.record}, query), query, end);
    if (nearby.likeness >= std::max(kUnmistakable + aliasing_, 0.7F * last_.likeness)) {
      sequence_.add(nearby.record.id, nearby.likeness - aliasing_);
      return nearby;
    }
  }
  std::vector<ScoredPlace> matches;
  for (const PlaceRecord& place : candidates_for(photo, query, end, in_part)) {
    matches.push_back({place, query.likeness(*cache_.get(place.id))});
  }
  if (matches.empty()) return {};
  const ScoredPlace best = best_match(matches, sequence_);
  const float credit = sequence_.credit_for(best.place.id);
  if (best.likeness > kFaintlyAlike) aliasing_ = aliasing_of_route(best.place, query);
  const float likeness = best.likeness - aliasing_;
  sequence_.add(best.place.id, likeness);
  const bool recognised =
      likeness >= kRecognised || (likeness >= kAlike && likeness + credit >= kUnmistakable);
  if (!recognised || is_ambiguous(best, credit, matches)) return {};
  return {FrameStatus::ok, best.place, cache_.get(best.place.id), best.likeness};
}

// A robot with poses that has left the map fails every search. After the first, each of those takes
// one slice of the map in turn, so that its frames do not slow down with the length of the route.
std::vector<PlaceRecord> Locator::candidates_for(const PlainPhoto& photo, const Query& query,
                                                 PlaceId end, bool in_part) {
  const bool sliced = in_part && next_slice_;
  const PlaceId first = sliced ? *next_slice_ : 0;
  const PlaceId last = sliced ? std::min(first + kSlice, end) : end;
  next_slice_ = last < end ? last : 0;
  const Candidates candidates{photo.size(), first, last};
  const auto own_likeness = [&](PlaceId id) {
    return query.rough_likeness(*model_.decompress(index_.visits(id)));
  };
  std::vector<PlaceRecord> places =
      query.outdoes_signatures()
          ? shortlist(index_, own_likeness, candidates, workers_)
          : shortlist(index_, seek_place(photo.view()), candidates, workers_);
  for (PlaceId id = sequence_.first(); id < end && sequence_.credit_for(id) > 0; ++id) {
    const auto is_it = [&](const PlaceRecord& place) { return place.id == id; };
    if (std::any_of(places.begin(), places.end(), is_it)) continue;
    const auto expected = index_.record(id);
    if (expected && expected->size.has_shape_of(photo.size())) places.push_back(*expected);
  }
  return places;
}

/// Moves along the route while the next place is more like the photo.
Location Locator::climb(Location start, const Query& query, PlaceId end) {
  std::vector<PlaceId> tried{start.record.id};
  for (;;) {
    std::vector<PlaceRecord> untried;
    for (const PlaceRecord& place : places_around(index_, start.record)) {
      if (place.id >= end || std::count(tried.begin(), tried.end(), place.id) > 0) continue;
      untried.push_back(place);
      tried.push_back(place.id);
    }
    Location next = most_alike(untried, query);
    if (!next.place || next.likeness <= std::max(start.likeness, kAlike)) return start;
    start = std::move(next);
  }
}

/// Perceptual aliasing: in a corridor or on a straight road, every place is somewhat like every
/// other, and a likeness counts only for what it has beyond that.
float Locator::aliasing_of_route(const PlaceRecord& place, const Query& query) {
  constexpr float kVariedRoute = 0.7F, kMargin = 1.5F;
  std::vector<float> chances;
  for (const PlaceRecord& other : places_far_from(index_, place)) {
    chances.push_back(query.likeness(*cache_.get(other.id)));
  }
  if (chances.empty()) return 0;
  std::sort(chances.begin(), chances.end());
  return kMargin * std::max(chances[(chances.size() - 1) / 2] - kVariedRoute, 0.0F);
}

/// Remembers where the photo was, and has the places that come next decompressed.
Location Locator::remember(Location location) {
  std::vector<PlaceId> wanted;
  if (location.place) {
    const std::optional<Pose>&here = location.record.world_from_camera,
          &before = last_.record.world_from_camera;
    const Vec3d step = here && before ? here->translation - before->translation : Vec3d{};
    if (norm(step) > 0) direction_ = step / norm(step);
    for (const auto& place : places_around(index_, location.record)) wanted.push_back(place.id);
    for (const auto& place : places_ahead(index_, location.record, direction_))
      wanted.push_back(place.id);
    next_slice_.reset();
  }
  cache_.keep(wanted);
  last_ = {location.status, location.record, nullptr, location.likeness};
  return location;
}

}  // namespace changedet::camera
