// The camera's stages for each photo: locate, compare, leave out what is accepted, track.
#include <algorithm>

#include "camera/camera.hpp"
#include "camera/locator.hpp"
#include "camera/models.hpp"
#include "camera/neighbours.hpp"
#include "camera/tracker.hpp"

namespace changedet::camera {
namespace {

class PhotoDetector final : public Detector {
 public:
  explicit PhotoDetector(const DetectionContext& context)
      : workers_(context.workers),
        ignored_(context.overlay.ignored),
        atlas_(Atlas::open(context.store).value()),
        model_(open_model(atlas_, context.options.camera)),
        accepted_(context.overlay.accepted, *model_),
        locator_(atlas_, *model_, workers_, context.options.camera.memory_mb),
        tracker_(context.ids, context.options.camera.min_photos) {}

  PhotoResult& detect(const Photo& given) override {
    const PlainPhoto photo(given.image);
    check_shape(photo.size());
    result_ = photo.featureless() ? PhotoResult{} : examine(photo, given.world_from_camera);
    if (result_.mask.bytes.empty()) result_.mask = make_mask({}, photo.size());
    ++frame_;
    return result_;
  }

  std::vector<Change> changes() const override { return tracker_.changes(); }
  Bytes evidence(std::uint64_t change_id) const override { return tracker_.evidence(change_id); }

 private:
  void check_shape(const PhotoSize& size) {
    const auto fits = [&](const PhotoSize& known) { return known.has_shape_of(size); };
    if (std::any_of(known_shapes_.begin(), known_shapes_.end(), fits)) return;
    require_shape(atlas_, size);
    known_shapes_.push_back(size);
  }

  PhotoResult examine(const PlainPhoto& photo, const std::optional<Pose>& pose) {
    const auto query = model_->describe(photo.view());
    const Location location = locator_.locate(photo, pose, *query);
    if (location.status != FrameStatus::ok) return {location.status, -1, {}, {}, {}};
    if (is_ignored(location.record, pose)) return {FrameStatus::ok, location.record.id, {}, {}, {}};

    std::optional<Comparison> comparison = query->compare(*location.place, workers_);
    if (!comparison) return {};
    const Observation observation{frame_, photo.size(), places_around(atlas_, location.record),
                                  comparison->photo_from_place,
                                  [&] { return model_->encode(photo.view()); }};
    const std::vector<Region> regions = unaccepted_regions(*query, observation, *comparison);
    std::vector<Change> shown = track(regions, observation, *comparison);
    return {FrameStatus::ok, location.record.id, std::move(comparison->features),
            make_mask(comparison->flagged, photo.size()), std::move(shown)};
  }

  // One photo has no depth, so a region of the world covers the places that lie inside it.
  // Where the place has no pose, the photo's own stands in.
  bool is_ignored(const PlaceRecord& place, const std::optional<Pose>& given) const {
    const std::optional<Pose>& pose = place.world_from_camera ? place.world_from_camera : given;
    return pose && std::any_of(ignored_.begin(), ignored_.end(), [&](const Box& region) {
             return region.contains(pose->translation);
           });
  }

  std::vector<Region> unaccepted_regions(const Query& query, const Observation& observation,
                                         Comparison& comparison) {
    std::vector<Region> regions = find_regions(comparison);
    const std::vector<bool> explained =
        accepted_.explain(regions, comparison.flagged, query, observation.places, workers_);
    std::vector<Region> rest;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      if (explained[i]) {
        erase_region(regions[i], observation.size, comparison);
      } else {
        rest.push_back(std::move(regions[i]));
      }
    }
    return rest;
  }

  std::vector<Change> track(const std::vector<Region>& regions, const Observation& observation,
                            Comparison& comparison) {
    const auto tracked = tracker_.update(regions, observation);
    std::vector<Change> shown;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      if (const std::optional<Change>& change = tracked[i]) {
        shown.push_back(*change);
      } else {
        erase_region(regions[i], observation.size, comparison);
      }
    }
    return shown;
  }

  Workers& workers_;
  const std::vector<Box>& ignored_;
  const Atlas atlas_;
  const std::unique_ptr<const PlaceModel> model_;
  const AcceptedChanges accepted_;
  Locator locator_;
  ChangeTracker tracker_;
  std::vector<PhotoSize> known_shapes_;
  std::uint64_t frame_ = 0;
  PhotoResult result_;
};

}  // namespace

std::unique_ptr<Detector> make_detector(const DetectionContext& context) {
  return std::make_unique<PhotoDetector>(context);
}

}  // namespace changedet::camera
