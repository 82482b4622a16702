#include "camera/locator.hpp"

#include <algorithm>
#include <cstdlib>

#include "camera/neighbours.hpp"
#include "camera/recognition.hpp"
#include "camera/signatures.hpp"

namespace changedet::camera {
namespace {

constexpr float kRecognised = 1.5F;  // Above `kAlike`, since a search picks out look-alikes.
constexpr PlaceId kSlice = 256;

}  // namespace

Locator::Locator(const Atlas& atlas, const PlaceModel& model, Workers& workers, double budget_mb)
    : atlas_(atlas), model_(model), workers_(workers), cache_(atlas, model, workers, budget_mb) {}

Location Locator::locate(const PlainPhoto& photo, const std::optional<Pose>& pose,
                         const Query& query) {
  const auto named = pose ? places_at(atlas_, *pose, photo.size()) : std::vector<PlaceRecord>{};
  Location found = by_pose(named, query);
  if (!found.place) found = by_sight(photo, query, atlas_.header().next_id, pose.has_value());
  if (!found.place && !named.empty()) found.status = FrameStatus::lost;
  return settle(found);
}

Location Locator::recognise(const PlainPhoto& photo, const Query& query, PlaceId end) {
  return settle(by_sight(photo, query, end, false));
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
  if (found.place && (!steady_ || trust_.is_sudden_drop(found.likeness - sameness_))) {
    found = climb(found, query, atlas_.header().next_id);
    sameness_ = sameness_of_route(found.record, query);
  }
  const bool accepted = trust_.accept(found.likeness - sameness_);
  steady_ = accepted && found.record.id == named;
  return accepted ? found : Location{};
}

// A robot with poses that has left the map fails every search. After the first, each of those takes
// one slice of the map in turn, so that its frames do not slow down with the length of the route.
Location Locator::by_sight(const PlainPhoto& photo, const Query& query, PlaceId end, bool in_part) {
  if (last_.status == FrameStatus::ok && last_.record.size.has_shape_of(photo.size())) {
    Location nearby = climb(most_alike({last_.record}, query), query, end);
    if (nearby.likeness >= std::max(kUnmistakable + sameness_, 0.7F * last_.likeness))
      return nearby;
  }
  const bool sliced = in_part && next_slice_;
  const PlaceId first = sliced ? *next_slice_ : 0;
  const PlaceId last = sliced ? std::min(first + kSlice, end) : end;
  next_slice_ = last < end ? last : 0;
  const Candidates candidates{photo.size(), first, last};
  const auto own_likeness = [&](PlaceId id) {
    return query.likeness(*model_.decompress(atlas_.visits(id)));
  };
  const std::vector<PlaceRecord> best =
      query.outdoes_signatures()
          ? shortlist(atlas_, own_likeness, candidates, workers_)
          : shortlist(atlas_, seek_place(photo.view()), candidates, workers_);
  Location found = most_alike(best, query);
  if (found.likeness < kRecognised || has_rival(found, best, query)) return {};
  sameness_ = sameness_of_route(found.record, query);
  return found.likeness - sameness_ >= kRecognised ? found : Location{};
}

/// Lowe's ratio test: a faint match is no answer if another stretch of the route does nearly as
/// well.
bool Locator::has_rival(const Location& found, std::vector<PlaceRecord> places,
                        const Query& query) {
  constexpr float kNearly = 0.8F;
  if (found.likeness >= kUnmistakable) return false;
  const auto is_beside = [&](const PlaceRecord& place) {
    return std::abs(place.id - found.record.id) <= 1;
  };
  places.erase(std::remove_if(places.begin(), places.end(), is_beside), places.end());
  return most_alike(places, query).likeness > kNearly * found.likeness;
}

/// Moves along the route while the next place is more like the photo.
Location Locator::climb(Location start, const Query& query, PlaceId end) {
  std::vector<PlaceId> tried{start.record.id};
  for (;;) {
    std::vector<PlaceRecord> untried;
    for (const PlaceRecord& place : places_around(atlas_, start.record)) {
      if (place.id >= end || std::count(tried.begin(), tried.end(), place.id) > 0) continue;
      untried.push_back(place);
      tried.push_back(place.id);
    }
    Location next = most_alike(untried, query);
    if (!next.place || next.likeness <= std::max(start.likeness, kAlike)) return start;
    start = std::move(next);
  }
}

/// In a corridor or on a straight road, every place is somewhat like every other, and a likeness
/// counts only for what it has beyond that.
float Locator::sameness_of_route(const PlaceRecord& place, const Query& query) {
  constexpr float kVariedRoute = 0.7F, kMargin = 1.5F;
  std::vector<float> chances;
  for (const PlaceRecord& other : places_far_from(atlas_, place)) {
    chances.push_back(query.likeness(*cache_.get(other.id)));
  }
  if (chances.empty()) return 0;
  std::sort(chances.begin(), chances.end());
  return kMargin * std::max(chances[(chances.size() - 1) / 2] - kVariedRoute, 0.0F);
}

/// Remembers where the photo was, and has the places that come next decompressed.
Location Locator::settle(Location location) {
  std::vector<PlaceId> wanted;
  if (location.place) {
    const std::optional<Pose>&here = location.record.world_from_camera,
          &before = last_.record.world_from_camera;
    const Vec3d step = here && before ? here->translation - before->translation : Vec3d{};
    if (norm(step) > 0) direction_ = step / norm(step);
    for (const auto& place : places_around(atlas_, location.record)) wanted.push_back(place.id);
    for (const auto& place : places_ahead(atlas_, location.record, direction_))
      wanted.push_back(place.id);
    next_slice_.reset();
  }
  cache_.keep(wanted);
  last_ = {location.status, location.record, nullptr, location.likeness};
  return location;
}

}  // namespace changedet::camera
