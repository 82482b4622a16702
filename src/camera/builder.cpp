// Cuts a drive into places, and stores one visit for each time that the robot passes one.
#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "camera/camera.hpp"
#include "camera/models/open_model.hpp"
#include "camera/places/site_check.hpp"
#include "camera/places/unsteady_pixels.hpp"
#include "camera/recognition/locator.hpp"
#include "camera/recognition/search.hpp"
#include "camera/recognition/signatures.hpp"

namespace changedet::camera {
namespace {

// Just under a length, so that rounding does not skip every other photo of an evenly spaced drive.
constexpr PoseTolerance kOnePlace{0.99, 20};
constexpr double kLengthsToLeave = 2;
constexpr int kVisitsInOneDrive = 3;

CameraModel model_for_new_map(const CameraOptions& asked) {
  if (asked.model != CameraModel::automatic) return asked.model;
  return asked.backbone.empty() ? CameraModel::cells : CameraModel::learned;
}

/// A setting that is left at its default means "as the map has it". Any other must be the map's.
const CameraOptions& settings_for(const PlaceIndexHeader& map, const CameraOptions& asked) {
  const CameraOptions defaults;
  if (asked.model != defaults.model && asked.model != map.model) {
    throw Error(ErrorCode::mismatch, std::string("a map of the camera model ") +
                                         model_name(map.model) + " cannot be extended with " +
                                         model_name(asked.model));
  }
  if (asked.place_length_m != defaults.place_length_m &&
      asked.place_length_m != map.place_length_m) {
    throw Error(ErrorCode::mismatch, "a map cannot be extended with another place_length_m");
  }
  return asked;
}

class PlaceMapper final : public MapBuilder {
 public:
  explicit PlaceMapper(const MappingContext& context)
      : store_(context.store),
        workers_(context.workers),
        index_(store_, model_for_new_map(context.options.camera),
               context.options.camera.place_length_m),
        model_(
            open_model(index_, settings_for(index_.header(), context.options.camera), &workers_)),
        locator_(index_, *model_, alone_, context.options.camera.memory_mb),
        earlier_places_(index_.header().next_id) {}

  void add(const Photo& given) override {
    const PlainPhoto photo(given.image);
    if (photo.featureless() || photo.washed_out()) return;
    if (given.world_from_camera) {
      add_by_pose(photo, *given.world_from_camera);
    } else {
      add_by_sight(photo);
    }
    has_photos_ = true;
  }

  bool has_photos() const override { return has_photos_; }

  void finish() override {
    if (!has_photos_) {
      throw Error(
          ErrorCode::bad_input,
          "every photo was black, blank, washed out or refused, so there is nothing to map");
    }
    leave([](const PlaceRecord&) { return true; });
    site_.require_same_site();
    model_->save(store_);
    index_.save();
  }

 private:
  /// A place that the robot is at. Its best photo is stored once the robot has left.
  struct Pass {
    PlaceRecord place;
    double distance = std::numeric_limits<double>::infinity();  ///< Of `photo` from the place.
    Image photo{};
    bool stored = false;
    bool on_the_spot = false;  ///< By its pose, `photo` should show what the place does.
    UnsteadyPixels unsteady{};
  };

  void add_by_pose(const PlainPhoto& photo, const Pose& pose) {
    const double length_m = index_.header().place_length_m;
    leave([&](const PlaceRecord& place) {
      return !place.world_from_camera || norm(place.world_from_camera->translation -
                                              pose.translation) > kLengthsToLeave * length_m;
    });
    for (const PlaceRecord& place : index_.near(pose, kOnePlace)) {
      if (!place.world_from_camera || !place.size.has_shape_of(photo.size())) continue;
      const double distance = separation(*place.world_from_camera, pose, length_m);
      return pass(place, photo, distance, distance <= kSamePlace.lengths);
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
    add_to_own_places(photo);
  }

  /// A drive that comes back to a view, as on a second lap, visits the place that it made there.
  void add_to_own_places(const PlainPhoto& photo) {
    const SoughtPlace sought = seek_place(photo.view());
    const auto likeness = [&](const PlaceRecord& place) {
      return place.size.has_shape_of(photo.size()) ? likeness_to_place(index_, sought, place.id)
                                                   : 0;
    };
    if (!last_view_ || likeness(*last_view_) < kSameView) {
      leave([](const PlaceRecord&) { return true; });
      const Candidates own{photo.size(), earlier_places_, index_.header().next_id};
      last_view_ = find_same_view(index_, sought, own, workers_);
    }
    if (last_view_) return pass(*last_view_, photo, -likeness(*last_view_));
    last_view_ = start_place(photo, std::nullopt);
  }

  PlaceRecord start_place(const PlainPhoto& photo, const std::optional<Pose>& pose) {
    const StoredVisit visit = learn(photo.view());
    const PlaceId id = index_.add_place(photo.size(), pose);
    index_.add_visit(id, visit);
    const PlaceRecord place{id, photo.size(), pose};
    passes_[id] = {place, 0, {}, true};
    passes_[id].unsteady.add(photo.view());
    return place;
  }

  void pass(const PlaceRecord& place, const PlainPhoto& photo, double distance,
            bool on_the_spot = false) {
    const int first_visit = place.id >= earlier_places_ ? 1 : 0;
    if (further_visits_[place.id] + first_visit >= kVisitsInOneDrive) return;
    Pass& current = passes_.try_emplace(place.id, Pass{place}).first->second;
    current.unsteady.add(photo.view());
    if (current.stored || distance >= current.distance) return;
    current.distance = distance;
    current.photo = photo.copy();
    current.on_the_spot = on_the_spot;
  }

  template <class HasLeft>
  void leave(const HasLeft& has_left) {
    for (auto entry = passes_.begin(); entry != passes_.end();) {
      const Pass& current = entry->second;
      if (!has_left(current.place)) {
        ++entry;
        continue;
      }
      if (!current.stored) add_further_visit(current);
      index_.set_unsteady(current.place.id, current.unsteady.mask());
      entry = passes_.erase(entry);
    }
  }

  void add_further_visit(const Pass& ended) {
    const PlaceId id = ended.place.id;
    const StoredVisit visit = learn(ended.photo.view());
    const std::vector<Bytes> known = index_.visits(id);
    const bool only_earlier_drives = further_visits_[id]++ == 0 && id < earlier_places_;
    if (only_earlier_drives && ended.on_the_spot) site_.compare(*model_, visit.content, known);
    if (std::find(known.begin(), known.end(), visit.content) == known.end()) {
      index_.add_visit(id, visit);
    }
  }

  StoredVisit learn(const ImageView& photo) {
    return {model_->learn(photo), place_signature(photo)};
  }

  BlobStore& store_;
  Workers& workers_;
  PlaceIndexEditor index_;
  std::unique_ptr<PlaceModel> model_;
  // The model changes as it learns, so nothing may decompress in the background.
  Workers alone_{1};
  Locator locator_;
  const PlaceId earlier_places_;
  std::map<PlaceId, Pass> passes_;
  std::unordered_map<PlaceId, int> further_visits_;
  std::optional<PlaceRecord> last_view_;  // The place of this drive that was last found by sight.
  SiteCheck site_;
  bool has_photos_ = false;
};

}  // namespace

std::unique_ptr<MapBuilder> make_builder(const MappingContext& context) {
  return std::make_unique<PlaceMapper>(context);
}

}  // namespace changedet::camera
