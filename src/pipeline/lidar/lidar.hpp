// The lidar half, as the facade sees it.
#pragma once

#include <memory>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/map_info.hpp"
#include "pipeline/sensor_pipeline.hpp"

namespace changedet::lidar {

class MapBuilder {
 public:
  virtual ~MapBuilder() = default;
  virtual void add(const Scan& scan) = 0;
  virtual void add_cloud(const PointView& points, const Pose& world_from_cloud) = 0;
  virtual void finish() = 0;
};

using Detector = SensorDetector<Scan, ScanResult>;

std::unique_ptr<MapBuilder> make_builder(const MappingContext& context);

/// The store must have a lidar part.
std::unique_ptr<Detector> make_detector(const DetectionContext& context);

/// Adds the lidar part of `source`, if it has one. Throws `mismatch` with the reason.
void merge(const BlobStore& source, BlobStore& target);

LidarInfo describe(const BlobStore& store);

std::vector<Vec3d> points_in(const BlobStore& store, const Overlay& overlay, const Box& region);

}  // namespace changedet::lidar
