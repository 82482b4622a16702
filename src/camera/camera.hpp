// The camera half, as the facade sees it.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/map_info.hpp"
#include "facade/sensor_pipeline.hpp"

namespace changedet::camera {

class MapBuilder {
 public:
  virtual ~MapBuilder() = default;
  virtual void add(const Photo& photo) = 0;
  /// Whether any photo so far could be used.
  virtual bool has_photos() const = 0;
  /// Throws `bad_input` if none could, and `mismatch` if the drive is of another site than the map.
  virtual void finish() = 0;
};

using Detector = SensorDetector<Photo, PhotoResult>;

std::unique_ptr<MapBuilder> make_builder(const MappingContext& context);

/// The store must have a camera part.
std::unique_ptr<Detector> make_detector(const DetectionContext& context);

/// The id that each place of a map has in the one that it was merged into.
using NewPlaceIds = std::unordered_map<std::int64_t, std::int64_t>;

/// Adds the camera part of `source`, if it has one, and rewrites the evidence that `source` had
/// accepted so that it holds in `target`. Throws `mismatch` with the reason.
NewPlaceIds merge(const BlobStore& source, BlobStore& target,
                  std::vector<AcceptedEvidence>& accepted);

void forget_visit(BlobStore& store, std::int64_t place, int visit);

CameraInfo describe(const BlobStore& store);

/// Throws `invalid_argument` if there is no such place, or `pixels` cover none of its picture.
PictureRegion picture_region(const BlobStore& store, std::int64_t place, const Box& pixels);

Image picture(const BlobStore& store, std::int64_t place);

}  // namespace changedet::camera
