// `LidarMapper` over a map file.
#include "changedet/lidar/mapper.hpp"
#include "changedet/map/spacing.hpp"
#include "lidar/edited_map.hpp"
#include "lidar/lidar.hpp"
#include "lidar/model_params.hpp"

namespace changedet::lidar {
namespace {

double voxel_size_of_new_map(const LidarOptions& options, const Scan& first) {
  const bool is_chosen =
      options.is_voxel_size_chosen || options.voxel_size_m != LidarOptions{}.voxel_size_m;
  return first.merged && !is_chosen
             ? voxel_size_for(point_spacing_m(first.points), options.voxel_size_m)
             : options.voxel_size_m;
}

class FileBuilder : public MapBuilder {
 public:
  FileBuilder(const MappingContext& context, MapEdits edits, const std::optional<Header>& existing,
              const Scan& first)
      : store_(context.store),
        map_(store_, existing ? existing->voxel_size_m
                              : voxel_size_of_new_map(context.options.lidar, first)),
        is_new_(!existing),
        model_(is_new_ ? LidarModel::load_or_built_in(context.options.lidar.model)
                       : LidarModel::decode(read_blob(store_, {Layer::lidar_model}))),
        mapper_(map_, params_for(context.options.lidar, map_.voxel_size_m(), model_),
                context.workers, model_,
                [this, edits = std::move(edits)](const TileKey& key, Tile& tile) {
                  apply_edits(edits, map_.voxel_size_m(), key, tile);
                }) {}

  void add(const Scan& scan) override {
    if (!scan.merged) require_within_grid(scan.world_from_sensor.translation, map_.voxel_size_m());
    mapper_.add(scan);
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

std::unique_ptr<MapBuilder> make_builder(const MappingContext& context, MapEdits edits,
                                         const Scan& first) {
  return std::make_unique<FileBuilder>(context, std::move(edits), read_header(context.store),
                                       first);
}

}  // namespace changedet::lidar
