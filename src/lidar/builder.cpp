// `LidarMapper` over a map file.
#include "changedet/lidar/mapper.hpp"
#include "lidar/edited_map.hpp"
#include "lidar/lidar.hpp"
#include "lidar/model_params.hpp"

namespace changedet::lidar {
namespace {

class FileBuilder : public MapBuilder {
 public:
  FileBuilder(const MappingContext& context, MapEdits edits, const std::optional<Header>& existing)
      : store_(context.store),
        map_(store_, existing ? existing->voxel_size_m : context.options.lidar.voxel_size_m),
        is_new_(!existing),
        model_(is_new_ ? LidarModel::load_or_built_in(context.options.lidar.model)
                       : LidarModel::decode(read_blob(store_, {Layer::lidar_model}))),
        mapper_(map_, params_for(context.options.lidar, map_.voxel_size_m(), model_),
                context.workers, model_,
                [this, edits = std::move(edits)](const TileKey& key, Tile& tile) {
                  apply_edits(edits, map_.voxel_size_m(), key, tile);
                }) {}

  void add(const Scan& scan) override {
    require_within_grid(scan.world_from_sensor.translation, map_.voxel_size_m());
    mapper_.add(scan);
  }

  void add_cloud(const PointView& points, const Pose& world_from_cloud) override {
    mapper_.add_cloud(points, world_from_cloud);
  }

  void finish() override {
    mapper_.finish();
    if (!is_new_) return;
    store_.put({Layer::lidar_header}, encode(Header{map_.voxel_size_m()}));
    store_.put({Layer::lidar_model}, model_.encode());
  }

  MappingSummary summary() const override { return mapper_.summary(); }

 private:
  BlobStore& store_;
  StoredMap map_;
  bool is_new_;
  LidarModel model_;
  LidarMapper mapper_;
};

}  // namespace

std::unique_ptr<MapBuilder> make_builder(const MappingContext& context, MapEdits edits) {
  return std::make_unique<FileBuilder>(context, std::move(edits), read_header(context.store));
}

}  // namespace changedet::lidar
