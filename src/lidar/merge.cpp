// Joins the lidar parts of two maps, if they agree where they overlap.
#include <algorithm>
#include <string>

#include "lidar/lidar.hpp"
#include "lidar/local_map.hpp"
#include "lidar/nearest.hpp"
#include "lidar/tile_ground.hpp"
#include "lidar/views.hpp"

namespace changedet::lidar {
namespace {

constexpr double kLeastAgreement = 0.6;
constexpr std::size_t kLeastCompared = 200;

struct Agreement {
  std::size_t compared = 0, matched = 0;
};

/// Compares what stands above the ground in `ours` with whatever `theirs` has within a metre or
/// so. Where `theirs` has nothing near, it may not have seen the place.
void compare_tile(const Tile& ours, const LocalMap& theirs, Agreement& agreement) {
  const Lattice& lattice = theirs.lattice();
  const float size_m = lattice.voxel_size_m();
  const GroundGrid ground = ground_of_tile(ours.voxels, lattice);
  for (std::size_t i = 0; i < ours.voxels.size(); i += 7) {
    const Vec3f position = lattice.position(ours.voxels.key(i), ours.voxels[i]);
    if (ground.height_of(position) < 2 * size_m) continue;
    const Nearest nearest = nearest_voxel(theirs, lattice, position, 6 * size_m);
    agreement.compared += static_cast<std::size_t>(nearest.found);
    agreement.matched += static_cast<std::size_t>(nearest.distance_m < size_m);
  }
}

void require_agreement(const BlobStore& source, const BlobStore& target, double voxel_size_m) {
  const Overlay no_edits;
  const Amendments amendments(no_edits, voxel_size_m);
  LocalMap theirs(target, amendments);
  Workers workers(1);
  Agreement agreement;
  for (const BlobKey& blob : source.keys(Layer::lidar_tile, {})) {
    const Tile ours = read_tile(source, tile_of(blob));
    if (ours.voxels.empty()) continue;
    const VoxelKey centre =
        tile_of(blob) * kTileSide + VoxelKey{kTileSide / 2, kTileSide / 2, ours.voxels.key(0).z};
    theirs.focus({voxel_size_m, centre}, 0, workers);
    if (!theirs.tiles().empty()) compare_tile(ours, theirs, agreement);
  }
  if (agreement.compared < kLeastCompared) return;
  const double share =
      static_cast<double>(agreement.matched) / static_cast<double>(agreement.compared);
  if (share >= kLeastAgreement) return;
  throw Error(ErrorCode::mismatch,
              "where the maps overlap, only " + std::to_string(std::lround(100 * share)) +
                  " % of their structure coincides; they are not in one world frame");
}

void merge_tiles(const BlobStore& source, BlobStore& target) {
  for (const BlobKey& blob : source.keys(Layer::lidar_tile, {})) {
    const Tile added = read_tile(source, tile_of(blob));
    Tile tile = read_tile(target, tile_of(blob));
    tile.from_cloud |= added.from_cloud;
    for (std::size_t i = 0; i < added.voxels.size(); ++i) {
      if (!tile.voxels.contains(added.voxels.key(i)))
        tile.voxels.at(added.voxels.key(i)) = added.voxels[i];
    }
    target.put(blob, encode(tile));
  }
}

void merge_views(const BlobStore& source, BlobStore& target, double voxel_size_m) {
  ViewLibrary library(target, voxel_size_m);
  for (const BlobKey& blob : source.keys(Layer::lidar_view, {})) {
    if (blob.part != 0) continue;
    const std::vector<Station> stations = read_stations(source, tile_of(blob));
    for (std::size_t i = 0; i < stations.size(); ++i) {
      if (!library.covers(stations[i]))
        library.add(target, stations[i], read_blob(source, view_blob(tile_of(blob), i)));
    }
  }
}

}  // namespace

void merge(const BlobStore& source, BlobStore& target) {
  const std::optional<Header> ours = read_header(source), theirs = read_header(target);
  if (!ours) return;
  const Bytes model = read_blob(source, {Layer::lidar_model});
  if (theirs) {
    if (theirs->voxel_size_m != ours->voxel_size_m)
      throw Error(ErrorCode::mismatch, "the maps have different voxel sizes");
    if (read_blob(target, {Layer::lidar_model}) != model)
      throw Error(ErrorCode::mismatch, "the maps were made with different lidar models");
    require_agreement(source, target, ours->voxel_size_m);
  }

  target.put({Layer::lidar_model}, model);
  for (const BlobKey& key : source.keys(Layer::lidar_header, {})) {
    if (!target.get(key)) target.put(key, read_blob(source, key));
  }
  merge_tiles(source, target);
  merge_views(source, target, ours->voxel_size_m);
}

}  // namespace changedet::lidar
