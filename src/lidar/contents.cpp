// Tells what the lidar part of a map holds.
#include <algorithm>

#include "changedet/core/limits.hpp"
#include "lidar/edited_map.hpp"
#include "lidar/lidar.hpp"

namespace changedet::lidar {

LidarInfo describe(const BlobStore& store) {
  LidarInfo info;
  const std::optional<Header> header = read_header(store);
  if (!header) return info;
  info.voxel_size_m = header->voxel_size_m;
  for (const BlobKey& key : store.keys(Layer::lidar_tile, {})) {
    ++info.tiles;
    const Vec3d corner = tile_of_blob(key).cast<double>();
    for (const Vec3d& at : {corner, corner + Vec3d{1, 1, 0}})
      info.bounds.extend(at * (kTileSide * info.voxel_size_m));
  }
  for (const BlobKey& key : store.keys(Layer::lidar_view, {}))
    info.views += static_cast<std::uint64_t>(key.part > 0);
  return info;
}

std::vector<Vec3d> points_in(const BlobStore& store, const MapEdits& edits, const Box& region) {
  const std::optional<Header> header = read_header(store);
  if (!header || region.empty()) return {};
  const auto tile_index = [&](double metres) {
    const double bounded = std::clamp(metres, -2 * limits::kCoordinateM, 2 * limits::kCoordinateM);
    return static_cast<std::int64_t>(std::floor(bounded / (kTileSide * header->voxel_size_m)));
  };
  const KeyRange range{tile_index(region.min.x), tile_index(region.max.x), tile_index(region.min.y),
                       tile_index(region.max.y)};
  const EditedMap map(store, edits, header->voxel_size_m);
  std::vector<Vec3d> points;
  for (const BlobKey& key : store.keys(Layer::lidar_tile, range)) {
    for (const Surfel& surfel : map.tile(tile_of_blob(key)).surfels) {
      const Vec3d point = world_position(header->voxel_size_m, surfel.key, surfel.voxel);
      if (surfel.own.solid() && region.contains(point)) points.push_back(point);
    }
  }
  return points;
}

}  // namespace changedet::lidar
