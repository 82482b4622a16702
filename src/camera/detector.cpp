// The camera's stages for each photo: locate, compare, apply what is accepted, track.
#include <algorithm>

#include "camera/camera.hpp"
#include "camera/changes/hidden_view.hpp"
#include "camera/changes/tracker.hpp"
#include "camera/models/open_model.hpp"
#include "camera/places/coverage.hpp"
#include "camera/places/neighbours.hpp"
#include "camera/recognition/locator.hpp"
#include "changedet/core/frame_clock.hpp"

namespace changedet::camera {
namespace {

PhotoResult not_compared(FrameStatus status, const char* reason) {
  PhotoResult result;
  result.status = status;
  result.reason = reason;
  return result;
}

const char* why_not_found(FrameStatus status, bool has_pose) {
  if (status == FrameStatus::lost) return "the photo does not look like the place at its pose";
  return has_pose ? "the map has no place near this pose and heading"
                  : "the photo has no pose, and looks like no place of the map";
}

/// Its features stay in the ranking, which is for those who want more than the changes.
void unflag_under(double min_confidence, Comparison& comparison) {
  for (const Detection& detection : find_detections(comparison)) {
    if (detection.confidence >= min_confidence) continue;
    for (const std::uint32_t pixel : detection.pixels) comparison.flagged.bytes[pixel] = 0;
  }
}

class PhotoDetector final : public Detector {
 public:
  explicit PhotoDetector(const DetectionContext& context)
      : workers_(context.workers),
        edits_(context.edits),
        min_confidence_(context.options.lidar.min_confidence),
        index_(PlaceIndex::open(context.store).value()),
        model_(open_model(index_, context.options.camera, &workers_, Precision::int8)),
        accepted_(context.edits.accepted, *model_),
        locator_(index_, *model_, workers_, context.options.camera.memory_mb),
        tracker_(context.ids, context.options.camera.min_photos, context.options.confirm_after_s) {}

  PhotoResult& detect(const Photo& given) override {
    const PlainPhoto photo(given.image);
    check_shape(photo.size());
    const double now_s = clock_.advance(given.time_s);
    interval_s_ = now_s - std::exchange(elapsed_s_, now_s);
    result_ = examine(photo, given);
    if (result_.status != FrameStatus::ok) note_missed(photo.size(), given.world_from_camera);
    if (result_.mask.bytes.empty()) result_.mask = make_mask({}, photo.size());
    ++frame_;
    return result_;
  }

  std::vector<Change> changes() const override { return tracker_.changes(); }
  Bytes evidence(std::uint64_t change_id) const override { return tracker_.evidence(change_id); }
  std::vector<Passer> passers() const override { return tracker_.passers(); }
  std::vector<Passer> drain_passers() override { return tracker_.drain_passers(); }
  Coverage coverage() const override { return {coverage_.share(), {}}; }

  bool has_compared(const AcceptedEvidence& earlier) const override {
    const std::vector<EvidencePhoto> photos = decode_evidence(earlier.evidence);
    const auto is_judged = [&](const EvidencePhoto& photo) {
      return coverage_.is_settled(photo.place, photo.spot());
    };
    const auto is_taken = [&](const EvidencePhoto& photo) { return tracker_.is_taken(photo); };
    return std::any_of(photos.begin(), photos.end(), is_judged) &&
           std::none_of(photos.begin(), photos.end(), is_taken);
  }

 private:
  void check_shape(const PhotoSize& size) {
    const auto fits = [&](const PhotoSize& known) { return known.has_shape_of(size); };
    if (std::any_of(known_shapes_.begin(), known_shapes_.end(), fits)) return;
    require_shape(index_, size);
    known_shapes_.push_back(size);
  }

  PhotoResult examine(const PlainPhoto& photo, const Photo& given) {
    const std::optional<Pose>& pose = given.world_from_camera;
    if (photo.featureless()) {
      return not_compared(FrameStatus::lost, "the photo is black, blinded or blank");
    }
    if (photo.washed_out()) {
      return not_compared(FrameStatus::lost, "the photo is misted or washed out");
    }
    const auto query = model_->describe(photo.view());
    const Location location = locator_.locate(photo, pose, *query);
    if (location.status != FrameStatus::ok) {
      return not_compared(location.status, why_not_found(location.status, pose.has_value()));
    }
    const PlaceRecord& place = location.record;
    if (is_ignored(place, pose)) return pass_over(place.id);

    std::optional<Comparison> comparison = query->compare(*location.place, workers_);
    if (!comparison) {
      return not_compared(FrameStatus::lost, "too few of the photo's features match the place's");
    }
    if (may_be_one_spot(pose, place.world_from_camera)) {
      flag_hidden_view(photo.view(), index_.signatures(place.id), pose && place.world_from_camera,
                       *comparison);
    }
    watched_s_ += interval_s_;
    const Observation observation{{frame_, given.time_s},
                                  photo.size(),
                                  places_around(index_, place),
                                  {pose, comparison->photo_from_place},
                                  comparison->judged,
                                  [&] { return model_->encode(photo.view(), *query); },
                                  watched_s_};
    accepted_.apply(*comparison, *query, photo.size(), observation.places, workers_);
    const BlindSpots blind = blind_spots_of(place.id);
    blind.apply(*comparison, photo.size());
    unflag_under(min_confidence_, *comparison);
    coverage_.add_compared(place.id, *comparison, blind);
    return track(observation, std::move(*comparison));
  }

  PhotoResult pass_over(PlaceId ignored) {
    coverage_.add_missed(ignored);
    PhotoResult result{FrameStatus::ok, ignored, {}, {}, {}};
    result.ignored = true;
    return result;
  }

  BlindSpots blind_spots_of(PlaceId place) const {
    BlindSpots blind{index_.unsteady(place), {}};
    for (const PictureRegion& region : edits_.ignored_in_pictures) {
      if (region.place == place) blind.ignored.push_back(region.box);
    }
    return blind;
  }

  // One photo has no depth, so a region of the world covers the places that lie inside it.
  // Where the place has no pose, the photo's own stands in.
  bool is_ignored(const PlaceRecord& place, const std::optional<Pose>& given) const {
    const std::optional<Pose>& pose = place.world_from_camera ? place.world_from_camera : given;
    return pose && edits_.ignores(pose->translation);
  }

  PhotoResult track(const Observation& observation, Comparison comparison) {
    const std::vector<Detection> detections = find_detections(comparison);
    TrackedPhoto tracked = tracker_.update(detections, observation);
    PhotoResult result{FrameStatus::ok, observation.place(), {}, {}, {}};
    for (std::size_t i = 0; i < detections.size(); ++i) {
      if (const std::optional<Change>& change = tracked.shown[i]) {
        result.changes.push_back(*change);
      } else {
        erase_detection(detections[i], observation.size, comparison);
      }
    }
    result.features = std::move(comparison.features);
    result.mask = make_mask(comparison.flagged, observation.size);
    result.events = std::move(tracked.events);
    return result;
  }

  void note_missed(const PhotoSize& size, const std::optional<Pose>& pose) {
    const auto places = pose ? places_at(index_, *pose, size) : std::vector<PlaceRecord>{};
    if (!places.empty()) {
      coverage_.add_missed(places[0].id);
    } else if (!pose || !map_has_poses_) {
      coverage_.add_unplaced();
    }
  }

  Workers& workers_;
  const MapEdits& edits_;
  const double min_confidence_;
  const PlaceIndex index_;
  const bool map_has_poses_ = !index_.store().keys(Layer::camera_index, {}).empty();
  const std::unique_ptr<const PlaceModel> model_;
  const AcceptedChanges accepted_;
  Locator locator_;
  ImageTracker tracker_;
  PlaceCoverage coverage_;
  std::vector<PhotoSize> known_shapes_;
  std::uint64_t frame_ = 0;
  FrameClock clock_;
  double elapsed_s_ = 0, interval_s_ = 0, watched_s_ = 0;
  PhotoResult result_;
};

}  // namespace

std::unique_ptr<Detector> make_detector(const DetectionContext& context) {
  return std::make_unique<PhotoDetector>(context);
}

}  // namespace changedet::camera
