#include "camera/camera.hpp"
#include "changedet/changedet.hpp"
#include "facade/arguments.hpp"
#include "lidar/lidar.hpp"
#include "store/draft.hpp"

namespace changedet {

struct Mapper::Impl {
  Impl(const std::filesystem::path& given, Options chosen, WriteMode mode)
      : options(std::move(chosen)), draft(given, mode), path(std::filesystem::absolute(given)) {}

  static Impl& of(const Mapper& mapper) {
    if (!mapper.impl_) throw Error(ErrorCode::invalid_argument, "this mapper has finished");
    return *mapper.impl_;
  }

  void add(const Scan& scan) {
    if (scan.points.count == 0) return;
    if (!lidar_builder)
      lidar_builder = lidar::make_builder(
          context, store::edits_for(store::read_edits(draft.database()), Sensor::lidar), scan);
    lidar_builder->add(scan);
  }

  camera::MapBuilder& camera() {
    if (!camera_builder) camera_builder = camera::make_builder(context);
    return *camera_builder;
  }

  const Options options;
  store::Draft draft;
  const std::filesystem::path path;
  Workers workers{options.threads};
  const MappingContext context{draft.blobs(), options, workers};
  std::unique_ptr<lidar::MapBuilder> lidar_builder;
  std::unique_ptr<camera::MapBuilder> camera_builder;
};

Mapper::Mapper(const std::filesystem::path& path, const Options& options, WriteMode mode) {
  options.validate();
  impl_ = std::make_unique<Impl>(path, options, mode);
}

Mapper::Mapper(Mapper&&) noexcept = default;
Mapper& Mapper::operator=(Mapper&&) noexcept = default;
Mapper::~Mapper() = default;

void Mapper::add(const Scan& scan) {
  check_argument(scan);
  Impl::of(*this).add(scan);
}

void Mapper::add(const Photo& photo) {
  check_argument(photo);
  Impl::of(*this).camera().add(photo);
}

void Mapper::add_cloud(const PointView& points, const Pose& world_from_cloud) {
  check_cloud(points, world_from_cloud);
  Scan cloud{points, world_from_cloud};
  cloud.merged = true;
  Impl::of(*this).add(cloud);
}

Map Mapper::finish() {
  if (const Impl& self = Impl::of(*this); !self.lidar_builder && !self.camera_builder) {
    throw Error(ErrorCode::invalid_argument, "no points or photos were added to the map");
  }
  const auto self = std::move(impl_);  // A finish that fails cannot be tried again.
  if (self->lidar_builder) {
    self->lidar_builder->finish();
    summary_ = self->lidar_builder->summary();
  }
  // A covered lens must not cost the drive its scans: the map then gains no camera part.
  if (self->camera_builder && (self->camera_builder->has_photos() || !self->lidar_builder)) {
    self->camera_builder->finish();
  }
  self->draft.commit();
  return Map::open(self->path);
}

MappingSummary Mapper::summary() const {
  return impl_ && impl_->lidar_builder ? impl_->lidar_builder->summary() : summary_;
}

}  // namespace changedet
