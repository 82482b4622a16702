// A merged cloud's voxels, by tile. Its points may come in any order.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "changedet/core/limits.hpp"
#include "changedet/map/tile.hpp"
#include "changedet/voxel/filtered_scan.hpp"

namespace changedet {

using CloudTiles = std::map<TileKey, VoxelGrid<VoxelMean>, KeyOrder>;

/// A voxel that came without sensor positions. Its maker is trusted to have left out what moved.
inline Surfel surfel_without_rays(const VoxelKey& key, const Voxel& voxel) {
  constexpr int kTrustedHits = 4;
  Surfel surfel;
  surfel.key = key;
  surfel.voxel = voxel;
  surfel.own = RayCounts::of(kTrustedHits, 0);
  surfel.samples = kTrustedHits;
  surfel.two_sided = true;
  surfel.nearest = surfel.farthest = Surfel::kAnyRange;
  return surfel;
}

/// Nothing for a point that is invalid, or past the largest coordinate.
inline std::optional<Lattice::Place> place_in_cloud(const Vec3f& point,
                                                    const Pose& world_from_cloud,
                                                    double voxel_size_m) {
  const Vec3d world = world_from_cloud * point.cast<double>();
  const double limit_m = std::min(limits::kCoordinateM, kFarthestKey * voxel_size_m);
  if (point == Vec3f{} || !Box{{}, {}}.grown(limit_m).contains(world)) return std::nullopt;
  const Lattice lattice = Lattice::near(voxel_size_m, world);
  return lattice.place_of(lattice.to_local(world));
}

inline CloudTiles voxelize_cloud(const PointView& points, const Pose& world_from_cloud,
                                 double voxel_size_m) {
  // Sorting the points into tiles first keeps each tile's grid in the cache while it is filled.
  constexpr std::size_t kBatch = 1 << 21;
  struct Sample {
    VoxelKey key;
    Voxel voxel;
  };
  const std::vector<std::uint8_t> intensities = rank_intensities(points);
  CloudTiles tiles;
  for (std::size_t first = 0; first < points.count; first += kBatch) {
    VoxelGrid<std::vector<Sample>> batch;
    for (std::size_t i = first; i < std::min(first + kBatch, points.count); ++i) {
      const auto place = place_in_cloud(points.position(i), world_from_cloud, voxel_size_m);
      if (!place) continue;
      const std::uint8_t intensity = intensities.empty() ? 0 : intensities[i];
      batch.at(tile_of(place->key))
          .push_back({place->key,
                      {place->offset, intensity, points.has_colour() ? points.colour(i) : Rgb{},
                       points.has_colour()}});
    }
    for (std::size_t t = 0; t < batch.size(); ++t) {
      VoxelGrid<VoxelMean>& voxels = tiles[batch.key(t)];
      for (const Sample& sample : batch[t]) voxels.at(sample.key).add(sample.voxel);
    }
  }
  return tiles;
}

}  // namespace changedet
