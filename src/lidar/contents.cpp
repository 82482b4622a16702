// Tells what the lidar part of a map holds.
#include <algorithm>

#include "changedet/core/limits.hpp"
#include "lidar/amendments.hpp"
#include "lidar/lidar.hpp"

namespace changedet::lidar {

LidarInfo describe(const BlobStore& store) {
  LidarInfo info;
  const std::optional<Header> header = read_header(store);
  if (!header) return info;
  info.voxel_size_m = header->voxel_size_m;
  for (const BlobKey& key : store.keys(Layer::lidar_tile, {})) {
    ++info.tiles;
    const Vec3d corner = tile_of(key).cast<double>();
    for (const Vec3d& at : {corner, corner + Vec3d{1, 1, 0}})
      info.bounds.extend(at * (kTileSide * info.voxel_size_m));
  }
  for (const BlobKey& key : store.keys(Layer::lidar_view, {}))
    info.views += static_cast<std::uint64_t>(key.part > 0);
  return info;
}

std::vector<Vec3d> points_in(const BlobStore& store, const Overlay& overlay, const Box& region) {
  const std::optional<Header> header = read_header(store);
  if (!header || region.empty()) return {};
  const auto tile_at = [&](double metres) {
    const double bounded = std::clamp(metres, -2 * limits::kCoordinateM, 2 * limits::kCoordinateM);
    return static_cast<std::int64_t>(std::floor(bounded / (kTileSide * header->voxel_size_m)));
  };
  const KeyRange range{tile_at(region.min.x), tile_at(region.max.x), tile_at(region.min.y),
                       tile_at(region.max.y)};
  const Amendments amendments(overlay, header->voxel_size_m);
  std::vector<Vec3d> points;
  for (const BlobKey& key : store.keys(Layer::lidar_tile, range)) {
    const AmendedTile tile = amendments.apply(tile_of(key), read_tile(store, tile_of(key)));
    for (std::size_t i = 0; i < tile.voxels.size(); ++i) {
      const Vec3d point = world_position(header->voxel_size_m, tile.voxels.key(i), tile.voxels[i]);
      if (region.contains(point)) points.push_back(point);
    }
  }
  return points;
}

}  // namespace changedet::lidar
