// What can be asked of a map's camera part without a drive: merging, forgetting and describing.
#include <algorithm>
#include <string>

#include "camera/camera.hpp"
#include "camera/changes/evidence.hpp"
#include "camera/models/open_model.hpp"
#include "camera/places/site_check.hpp"
#include "camera/recognition/search.hpp"
#include "camera/recognition/signatures.hpp"

namespace changedet::camera {
namespace {

PlaceIndex index_with(const BlobStore& store, PlaceId place) {
  const auto index = PlaceIndex::open(store);
  if (!index) throw Error(ErrorCode::invalid_argument, "the map has no camera places");
  index->require(place);
  return *index;
}

void require_same_settings(const PlaceIndex& source, const PlaceIndex& target) {
  const PlaceIndexHeader &a = source.header(), &b = target.header();
  if (a.model != b.model) {
    throw Error(ErrorCode::mismatch, std::string("the camera models differ: ") +
                                         model_name(a.model) + " and " + model_name(b.model));
  }
  if (a.place_length_m != b.place_length_m) {
    throw Error(ErrorCode::mismatch, "the camera places differ in length");
  }
}

/// One map's own weights can serve them all, unless they shape what is stored. Two sets cannot.
void merge_weights(const BlobStore& source, BlobStore& target) {
  const auto weights = source.get({Layer::camera_weights});
  if (!weights) return;
  if (target.get({Layer::camera_weights}).value_or(*weights) != *weights) {
    throw Error(ErrorCode::mismatch, "the maps carry different camera weights");
  }
  target.put({Layer::camera_weights}, *weights);
}

/// Carries places from one map into another, where those that it has already gain visits.
class PlaceMerger {
 public:
  PlaceMerger(const PlaceIndex& source, PlaceIndexEditor& target)
      : source_(source), target_(target), earlier_places_(target.header().next_id) {}

  void add(PlaceId id) {
    const PlaceRecord place = source_.require(id);
    const std::vector<Bytes> visits = source_.visits(id), signatures = source_.signatures(id);
    const std::optional<PlaceId> twin = place.world_from_camera
                                            ? twin_by_pose(place.size, *place.world_from_camera)
                                            : twin_by_sight(place.size, signatures);
    if (twin && place.world_from_camera) site_.compare(*to_, visits.back(), target_.visits(*twin));
    const std::vector<Bytes> known = twin ? target_.signatures(*twin) : std::vector<Bytes>{};
    const PlaceId new_id = twin ? *twin : target_.add_place(place.size, place.world_from_camera);
    new_ids_[id] = new_id;
    target_.set_unsteady(new_id, source_.unsteady(id));
    for (std::size_t i = 0; i < std::min(visits.size(), signatures.size()); ++i) {
      if (std::find(known.begin(), known.end(), signatures[i]) != known.end()) continue;
      target_.add_visit(new_id, {to_->adopt(visits[i], *from_), signatures[i]});
    }
  }

  Bytes translate(ByteView evidence) {
    std::vector<EvidencePhoto> photos;
    for (EvidencePhoto& seen : decode_evidence(evidence)) {
      const auto found = new_ids_.find(seen.place);
      if (found == new_ids_.end()) continue;  // That place was forgotten.
      seen.place = found->second;
      seen.photo = std::make_shared<Bytes>(to_->adopt(*seen.photo, *from_));
      photos.push_back(std::move(seen));
    }
    return encode_evidence(photos);
  }

  NewPlaceIds finish(BlobStore& store) {
    site_.require_same_site();
    to_->save(store);
    return std::move(new_ids_);
  }

 private:
  std::optional<PlaceId> twin_by_pose(const PhotoSize& size, const Pose& pose) const {
    for (const PlaceRecord& other : target_.near(pose, kSamePlace)) {
      if (other.id < earlier_places_ && other.size.has_shape_of(size)) return other.id;
    }
    return std::nullopt;
  }

  std::optional<PlaceId> twin_by_sight(const PhotoSize& size,
                                       const std::vector<Bytes>& signatures) {
    for (const Bytes& signature : signatures) {
      const auto twin =
          find_same_view(target_, seek_place(signature), {size, 0, earlier_places_}, alone_);
      if (twin) return twin->id;
    }
    return std::nullopt;
  }

  const PlaceIndex& source_;
  PlaceIndexEditor& target_;
  const PlaceId earlier_places_;
  const std::unique_ptr<PlaceModel> from_ = open_model(source_), to_ = open_model(target_);
  NewPlaceIds new_ids_;
  SiteCheck site_;
  Workers alone_{1};
};

}  // namespace

NewPlaceIds merge(const BlobStore& source, BlobStore& target,
                  std::vector<AcceptedEvidence>& accepted) {
  const auto from = PlaceIndex::open(source);
  if (!from) return {};
  PlaceIndexEditor to(target, from->header().model, from->header().place_length_m);
  require_same_settings(*from, to);
  merge_weights(source, target);
  PlaceMerger merger(*from, to);
  for (const BlobKey& key : source.keys(Layer::camera_record, {})) merger.add(key.x);
  for (AcceptedEvidence& entry : accepted) {
    if (entry.change.sensor == Sensor::camera) entry.evidence = merger.translate(entry.evidence);
  }
  NewPlaceIds new_ids = merger.finish(target);
  to.save();
  return new_ids;
}

void forget_visit(BlobStore& store, std::int64_t place, int visit) {
  const PlaceIndexHeader header = index_with(store, place).header();
  PlaceIndexEditor index(store, header.model, header.place_length_m);
  index.forget_visit(place, visit);
  index.save();
}

CameraInfo describe(const BlobStore& store) {
  const auto index = PlaceIndex::open(store);
  if (!index) return {};
  return {model_name(index->header().model), index->header().places, index->header().visits};
}

PictureRegion picture_region(const BlobStore& store, std::int64_t place, const Box& pixels) {
  const PhotoSize size = index_with(store, place).require(place).size;
  const auto in_shares = [&](const Vec3d& at) {
    return Vec3d{std::clamp(at.x / size.width, 0.0, 1.0), std::clamp(at.y / size.height, 0.0, 1.0),
                 0}
        .cast<float>();
  };
  const Boxf box{in_shares(pixels.min), in_shares(pixels.max)};
  if (box_area(box) > 0) return {place, box};
  throw Error(ErrorCode::invalid_argument, "the region covers none of the " + size.text() +
                                               " pixels of camera place " + std::to_string(place));
}

Image picture(const BlobStore& store, std::int64_t place) {
  const PlaceIndex index = index_with(store, place);
  return open_model(index)->picture(index.visits(place).back());
}

}  // namespace changedet::camera
