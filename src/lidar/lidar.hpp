// The lidar half, as the facade sees it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/core/write_mode.hpp"
#include "changedet/map_info.hpp"
#include "facade/sensor_pipeline.hpp"

namespace changedet {
class ChangeTracker;
struct Visits;
}  // namespace changedet

namespace changedet::lidar {

class MapBuilder {
 public:
  virtual ~MapBuilder() = default;
  virtual void add(const Scan& scan) = 0;
  virtual void finish() = 0;
  virtual MappingSummary summary() const = 0;
};

class Detector : public SensorDetector<Scan, ScanResult> {
 public:
  /// Carries the drive's poses into the map's frame, as of the last `ok` scan.
  virtual std::optional<Pose> map_from_drive() const = 0;
  /// Before the first scan, for each change that `has_compared` will be asked about.
  virtual void watch(const AcceptedEvidence& earlier) = 0;
  /// For one of `changes()`. It is valid until the next scan.
  virtual Succession succession_of(std::uint64_t change_id) const = 0;
  /// These two are valid until the next scan.
  virtual const ChangeTracker& tracker() const = 0;
  virtual Visits visits() const = 0;
};

/// What the map says of an earlier patrol's change.
struct EarlierState {
  Polygon::Ring footprint;
  bool is_closed = false;  ///< It has since been accepted or ignored.
};

EarlierState state_of(const AcceptedEvidence& earlier, const BlobStore& store,
                      const MapEdits& edits);

/// `edits` are those of the map that is being extended. `first` is what will be added first.
std::unique_ptr<MapBuilder> make_builder(const MappingContext& context, MapEdits edits,
                                         const Scan& first);

/// The store must have a lidar part.
std::unique_ptr<Detector> make_detector(const DetectionContext& context);

/// Adds the lidar part of `source`, if it has one. Throws `mismatch` with the reason.
void merge(const BlobStore& source, BlobStore& target, Placement placement);

LidarInfo describe(const BlobStore& store);

std::vector<Vec3d> points_in(const BlobStore& store, const MapEdits& edits, const Box& region);

}  // namespace changedet::lidar
