// Cuts a drive into places, and stores one visit for each time that the robot passes one.
#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "pipeline/camera/camera.hpp"
#include "pipeline/camera/locator.hpp"
#include "pipeline/camera/models.hpp"
#include "pipeline/camera/signatures.hpp"

namespace changedet::camera {
namespace {

// Just under a length, so that rounding does not skip every other photo of an evenly spaced drive.
constexpr Reach kOnePlace{0.99, 20};
constexpr double kLengthsToLeave = 2;
constexpr int kVisitsInOneDrive = 3;

class PlaceMapper final : public MapBuilder {
 public:
  explicit PlaceMapper(const MappingContext& context)
      : store_(context.store),
        atlas_(store_, context.options.camera.model, context.options.camera.place_length_m),
        model_(open_model(atlas_, context.options.camera)),
        locator_(atlas_, *model_, alone_, context.options.camera.memory_mb),
        earlier_places_(atlas_.header().next_id) {}

  void add(const Photo& given) override {
    const PlainPhoto photo(given.image);
    if (photo.featureless()) return;
    if (given.world_from_camera) {
      add_by_pose(photo, *given.world_from_camera);
    } else {
      add_by_sight(photo);
    }
  }

  void finish() override {
    leave([](const PlaceRecord&) { return true; });
    model_->save(store_);
    atlas_.save();
  }

 private:
  /// A place that the robot is at. Its best photo is stored once the robot has left.
  struct Pass {
    PlaceRecord place;
    double distance = std::numeric_limits<double>::infinity();  ///< Of `photo` from the place.
    Image photo{};
    bool stored = false;
  };

  void add_by_pose(const PlainPhoto& photo, const Pose& pose) {
    const double length_m = atlas_.header().place_length_m;
    leave([&](const PlaceRecord& place) {
      return !place.world_from_camera || norm(place.world_from_camera->translation -
                                              pose.translation) > kLengthsToLeave * length_m;
    });
    for (const PlaceRecord& place : atlas_.near(pose, kOnePlace)) {
      if (!place.world_from_camera || !place.size.has_shape_of(photo.size())) continue;
      return pass(place, photo, separation(*place.world_from_camera, pose, length_m));
    }
    start_place(photo, pose);
  }

  void add_by_sight(const PlainPhoto& photo) {
    if (earlier_places_ > 0) {
      const Location known =
          locator_.recognise(photo, *model_->describe(photo.view()), earlier_places_);
      if (known.status == FrameStatus::ok) {
        leave([&](const PlaceRecord& place) { return std::abs(place.id - known.record.id) > 2; });
        return pass(known.record, photo, -known.likeness);
      }
    }
    if (!last_view_.empty() && seek_place(photo.view()).likeness(last_view_) >= kSameView) return;
    leave([](const PlaceRecord&) { return true; });
    last_view_ = place_signature(photo.view());
    start_place(photo, std::nullopt);
  }

  void start_place(const PlainPhoto& photo, const std::optional<Pose>& pose) {
    const StoredVisit visit = learn(photo.view());
    const PlaceId id = atlas_.add_place(photo.size(), pose);
    atlas_.add_visit(id, visit);
    passes_[id] = {{id, photo.size(), pose}, 0, {}, true};
  }

  void pass(const PlaceRecord& place, const PlainPhoto& photo, double distance) {
    const int first_visit = place.id >= earlier_places_ ? 1 : 0;
    if (further_visits_[place.id] + first_visit >= kVisitsInOneDrive) return;
    Pass& current = passes_.try_emplace(place.id, Pass{place}).first->second;
    if (current.stored || distance >= current.distance) return;
    current.distance = distance;
    current.photo = photo.copy();
  }

  template <class HasLeft>
  void leave(const HasLeft& has_left) {
    for (auto entry = passes_.begin(); entry != passes_.end();) {
      const auto& [id, current] = *entry;
      if (!has_left(current.place)) {
        ++entry;
        continue;
      }
      if (!current.stored) add_further_visit(id, current.photo.view());
      entry = passes_.erase(entry);
    }
  }

  void add_further_visit(PlaceId id, const ImageView& photo) {
    ++further_visits_[id];
    const StoredVisit visit = learn(photo);
    const std::vector<Bytes> known = atlas_.visits(id);
    if (std::find(known.begin(), known.end(), visit.content) == known.end()) {
      atlas_.add_visit(id, visit);
    }
  }

  StoredVisit learn(const ImageView& photo) {
    return {model_->learn(photo), place_signature(photo)};
  }

  BlobStore& store_;
  AtlasEditor atlas_;
  std::unique_ptr<PlaceModel> model_;
  Workers alone_{
      1};  // The model changes as it learns, so nothing may decompress in the background.
  Locator locator_;
  const PlaceId earlier_places_;
  std::map<PlaceId, Pass> passes_;
  std::unordered_map<PlaceId, int> further_visits_;
  Bytes last_view_;  // The signature of the newest place without a pose.
};

}  // namespace

std::unique_ptr<MapBuilder> make_builder(const MappingContext& context) {
  return std::make_unique<PlaceMapper>(context);
}

}  // namespace changedet::camera
