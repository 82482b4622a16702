#include "pipeline/camera/locator.hpp"

#include <algorithm>

#include "pipeline/camera/recognition.hpp"

namespace changedet::camera {
namespace {

constexpr Reach kPoseError{2, 40}, kBeside{2.5, 40}, kAhead{4, 60};
constexpr std::size_t kTriedByPose = 3, kKeptAhead = 6;
constexpr PlaceId kSlice = 256;

// On the scale of `Query::likeness`.
constexpr float kRecognised = 1.5F;   // Above `kAlike`, since a search picks out look-alikes.
constexpr float kFaintDrive = 0.65F;  // A running mean that unrelated places do not keep up.
constexpr float kSuddenDrop = 0.25F;  // A share of the running mean.

float running_mean(float mean, float likeness) { return mean + 0.2F * (likeness - mean); }

[[noreturn]] void refuse_shape(const PhotoSize& photo, const PhotoSize& mapped) {
  throw Error(ErrorCode::invalid_argument, "a photo of " + photo.text() +
                                               " has another shape than the map's, which are " +
                                               mapped.text());
}

}  // namespace

Locator::Locator(const Atlas& atlas, const PlaceModel& model, Workers& workers, double budget_mb)
    : atlas_(atlas), workers_(workers), cache_(atlas, model, workers, budget_mb) {}

Location Locator::locate(const PlainPhoto& photo, const std::optional<Pose>& pose,
                         const Query& query) {
  require_shape(photo.size());
  const Location by_pose = pose ? most_alike(places_at(*pose, photo.size()), query) : Location{};
  if (by_pose.place && bears_out_pose(by_pose.likeness)) {
    poses_hold_ = true;
    return settle(by_pose);
  }
  const Location by_sight = search(photo, query, atlas_.header().next_id, pose.has_value());
  if (by_sight.likeness >= std::max(kRecognised, 2 * by_pose.likeness)) {
    poses_hold_ = false;
    return settle(by_sight);
  }
  if (by_pose.likeness >= kAlike) {
    poses_hold_ = true;
    return settle(by_pose);
  }
  last_.reset();
  typical_ = by_pose.likeness < kSuddenDrop * typical_ ? kUnrelated
                                                       : running_mean(typical_, by_pose.likeness);
  std::vector<PlaceId> still_needed;
  if (by_pose.place) still_needed.push_back(by_pose.record.id);
  cache_.keep(still_needed);
  return {by_pose.place ? FrameStatus::lost : FrameStatus::unmapped, {}, nullptr};
}

Location Locator::recognise(const PlainPhoto& photo, const Query& query, PlaceId end) {
  const Location found = search(photo, query, end, false);
  if (found.likeness >= kRecognised) return settle(found);
  last_.reset();
  return {};
}

std::vector<PlaceRecord> Locator::around(const PlaceRecord& place) const {
  std::vector<PlaceRecord> places{place};
  const auto consider = [&](const PlaceRecord& other) {
    if (other.id != place.id && other.size.has_shape_of(place.size)) places.push_back(other);
  };
  if (place.world_from_camera) {
    for (const PlaceRecord& other : atlas_.near(*place.world_from_camera, kBeside)) consider(other);
  } else {
    for (const int step : {1, -1, 2}) {
      if (const auto other = atlas_.record(place.id + step)) consider(*other);
    }
  }
  places.resize(std::min(places.size(), kKeptAhead));
  return places;
}

std::vector<PlaceRecord> Locator::places_at(const Pose& pose, const PhotoSize& size) const {
  const std::vector<PlaceRecord> all = atlas_.near(pose, kPoseError);
  std::vector<PlaceRecord> fitting;
  for (const PlaceRecord& place : all) {
    if (place.size.has_shape_of(size) && fitting.size() < kTriedByPose) fitting.push_back(place);
  }
  if (fitting.empty() && !all.empty()) refuse_shape(size, all.front().size);
  return fitting;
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

// A robot with poses that has left the map fails every search. After the first, each of those takes
// one slice of the map in turn, so that its frames do not slow down with the length of the route.
Location Locator::search(const PlainPhoto& photo, const Query& query, PlaceId end, bool in_part) {
  Location nearby;
  if (last_ && last_->size.has_shape_of(photo.size())) {
    std::vector<PlaceRecord> places = around(*last_);
    const auto too_new = [end](const PlaceRecord& place) { return place.id >= end; };
    places.erase(std::remove_if(places.begin(), places.end(), too_new), places.end());
    nearby = most_alike(places, query);
    if (nearby.likeness >= std::max(kUnmistakable, typical_ / 2)) return nearby;
  }
  const bool sliced = in_part && next_slice_;
  const PlaceId first = sliced ? *next_slice_ : 0;
  const PlaceId last = sliced ? std::min(first + kSlice, end) : end;
  next_slice_ = last < end ? last : 0;
  Location found = most_alike(shortlist(atlas_, photo, first, last, workers_), query);
  return found.likeness > nearby.likeness ? found : nearby;
}

// Between leaves and snow, one photo of the right place often scores like one of a wrong place. A
// run of them does not, so a faint photo passes if the drive so far has been faint but steady.
bool Locator::bears_out_pose(float likeness) const {
  if (likeness < kSuddenDrop * typical_) return false;
  if (!poses_hold_) return likeness >= kUnmistakable;
  return likeness >= kAlike || running_mean(typical_, likeness) >= kFaintDrive;
}

Location Locator::settle(Location location) {
  typical_ = running_mean(typical_, location.likeness);
  next_slice_.reset();
  look_ahead(location.record);
  last_ = location.record;
  return location;
}

void Locator::look_ahead(const PlaceRecord& place) {
  std::vector<PlaceId> ids;
  for (const PlaceRecord& beside : around(place)) ids.push_back(beside.id);
  if (place.world_from_camera) {
    Pose ahead = *place.world_from_camera;
    if (last_ && last_->world_from_camera) {
      const Vec3d step = ahead.translation - last_->world_from_camera->translation;
      if (norm(step) > 0) direction_ = step / norm(step);
    }
    ahead.translation += direction_ * (kBeside.lengths * atlas_.header().place_length_m);
    std::vector<PlaceRecord> coming = atlas_.near(ahead, kAhead);
    coming.resize(std::min(coming.size(), kKeptAhead));
    for (const PlaceRecord& next : coming) ids.push_back(next.id);
  }
  cache_.keep(ids);
}

void Locator::require_shape(const PhotoSize& size) {
  if (known_shape_ && known_shape_->has_shape_of(size)) return;
  std::optional<PhotoSize> other;
  for (PlaceId first = 0; first < atlas_.header().next_id; first += kSlice) {
    for (const BlobKey& key :
         atlas_.store().keys(Layer::camera_record, {first, first + kSlice - 1})) {
      other = atlas_.require(key.x).size;
      if (!other->has_shape_of(size)) continue;
      known_shape_ = other;
      return;
    }
  }
  if (other) refuse_shape(size, *other);
}

}  // namespace changedet::camera
