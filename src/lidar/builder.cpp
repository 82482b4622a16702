// `LidarMapper` over a map file.
#include "changedet/lidar/mapper.hpp"
#include "lidar/lidar.hpp"
#include "lidar/stored_map.hpp"
#include "model/lidar_model.hpp"

namespace changedet::lidar {
namespace {

/// The thesis's methods are ways to detect. Every map is made the same way.
LidarOptions for_mapping(LidarOptions options) {
  options.method = Method::full;
  return options;
}

class FileBuilder : public MapBuilder {
 public:
  FileBuilder(const MappingContext& context, const std::optional<Header>& existing)
      : store_(context.store),
        map_(store_, existing ? existing->voxel_size_m : context.options.lidar.voxel_size_m),
        mapper_(map_, {for_mapping(context.options.lidar), map_.voxel_size_m()}, context.workers) {
    if (!existing) model_ = LidarModel::load_or_built_in(context.options.lidar.model);
  }

  void add(const Scan& scan) override {
    require_within_grid(scan.world_from_sensor.translation, map_.voxel_size_m());
    mapper_.add(scan);
  }

  void add_cloud(const PointView& points, const Pose& world_from_cloud) override {
    mapper_.add_cloud(points, world_from_cloud);
  }

  void finish() override {
    mapper_.finish();
    if (!model_) return;
    store_.put({Layer::lidar_header}, encode(Header{map_.voxel_size_m()}));
    store_.put({Layer::lidar_model}, model_->encode());
  }

  MappingSummary summary() const override { return mapper_.summary(); }

 private:
  BlobStore& store_;
  StoredMap map_;
  LidarMapper mapper_;
  std::optional<LidarModel> model_;  // For a new map.
};

}  // namespace

std::unique_ptr<MapBuilder> make_builder(const MappingContext& context) {
  return std::make_unique<FileBuilder>(context, read_header(context.store));
}

}  // namespace changedet::lidar
