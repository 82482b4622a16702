#include <algorithm>

#include "camera/camera.hpp"
#include "facade/arguments.hpp"
#include "facade/map_impl.hpp"
#include "lidar/lidar.hpp"

namespace changedet {

struct Detector::Impl {
  Impl(Map::Impl& map, Options chosen)
      : path(map.path), snapshot(map.refresh()), options(std::move(chosen)) {}

  // Each half is made on first use, so that a map with both costs only what is asked of it.
  lidar::Detector& lidar() {
    if (!lidar_half) {
      require_part(snapshot->blobs(), Sensor::lidar, path);
      lidar_half = lidar::make_detector(lidar_context);
    }
    return *lidar_half;
  }

  camera::Detector& camera() {
    if (!camera_half) {
      require_part(snapshot->blobs(), Sensor::camera, path);
      camera_half = camera::make_detector(camera_context);
    }
    return *camera_half;
  }

  const std::filesystem::path path;
  const std::shared_ptr<const store::Snapshot> snapshot;
  const Options options;
  const Overlay lidar_overlay = store::overlay_of(snapshot->edits(), Sensor::lidar);
  const Overlay camera_overlay = store::overlay_of(snapshot->edits(), Sensor::camera);
  Workers workers{options.threads};
  ChangeIds ids;
  const DetectionContext lidar_context{snapshot->blobs(), lidar_overlay, options, workers, ids};
  const DetectionContext camera_context{snapshot->blobs(), camera_overlay, options, workers, ids};
  std::unique_ptr<lidar::Detector> lidar_half;
  std::unique_ptr<camera::Detector> camera_half;
};

Detector::Detector(const Map& map, const Options& options) {
  options.validate();
  impl_ = std::make_unique<Impl>(*map.impl_, options);
}

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

ScanResult& Detector::detect(const Scan& scan) {
  check_argument(scan);
  return impl_->lidar().detect(scan);
}

PhotoResult& Detector::detect(const Photo& photo) {
  check_argument(photo);
  return impl_->camera().detect(photo);
}

std::vector<Change> Detector::changes() const {
  std::vector<Change> all;
  if (impl_->lidar_half) all = impl_->lidar_half->changes();
  if (impl_->camera_half) {
    for (const Change& change : impl_->camera_half->changes()) all.push_back(change);
  }
  std::sort(all.begin(), all.end(), [](const Change& a, const Change& b) { return a.id < b.id; });
  return all;
}

Patch Detector::patch(std::uint64_t change_id) const {
  for (const Change& change : changes()) {
    if (change.id != change_id) continue;
    Bytes evidence = change.sensor == Sensor::lidar ? impl_->lidar_half->evidence(change_id)
                                                    : impl_->camera_half->evidence(change_id);
    return {store::encode_patch({impl_->snapshot->id(), {change, std::move(evidence)}})};
  }
  throw Error(ErrorCode::invalid_argument, "there is no change " + std::to_string(change_id));
}

}  // namespace changedet
