#include "pipeline/lidar/movers.hpp"

#include "changedet/voxel/ground.hpp"

namespace changedet::lidar {
namespace {

constexpr float kLeastMoverHeightM = 0.15F;

/// What the views say of one voxel, or of a few together.
struct Testimony {
  int voxels = 0, seen_through = 0;
  int clear = 0, touched = 0;

  void operator+=(const Testimony& other) {
    voxels += other.voxels;
    seen_through += other.seen_through;
    clear += other.clear;
    touched += other.touched;
  }

  /// Rays slip through fences and foliage too, but there about as many end as pass.
  bool shows_mover() const {
    const bool passed_by = clear >= 3 * touched + 2 && 2 * seen_through >= voxels;
    const bool stopped_a_while = voxels >= 10 && 4 * seen_through >= 3 * voxels;
    return passed_by || stopped_a_while;
  }
};

GroundGrid ground_of_tile(const VoxelGrid<Voxel>& voxels, const Lattice& lattice) {
  const float half_m = lattice.voxel_size_m() * kTileSide / 2;
  GroundGrid ground;
  ground.reset({-half_m, -half_m, 0}, 2 * lattice.voxel_size_m(), kTileSide / 2);
  for (std::size_t i = 0; i < voxels.size(); ++i)
    ground.add(lattice.position(voxels.key(i), voxels[i]));
  ground.estimate();
  return ground;
}

Testimony testimony_on(const Vec3f& position, const std::vector<PlacedView>& views) {
  Sightings sightings;
  for (const PlacedView& view : views) sightings.add(view.look_at(position));
  const int clear = sightings.count(Sight::clear);
  return {1, static_cast<int>(clear > 0), clear, sightings.count(Sight::touched)};
}

}  // namespace

VoxelGrid<Voxel> without_movers(const VoxelGrid<Voxel>& voxels, const Lattice& lattice,
                                const std::vector<PlacedView>& views) {
  const GroundGrid ground = ground_of_tile(voxels, lattice);
  std::vector<Testimony> testimonies(voxels.size());
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    const Vec3f position = lattice.position(voxels.key(i), voxels[i]);
    if (ground.height_of(position) > kLeastMoverHeightM)
      testimonies[i] = testimony_on(position, views);
  }

  std::vector<bool> moved(voxels.size());
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    if (testimonies[i].clear == 0) continue;
    Testimony around;
    voxels.for_each_in(keys_around(voxels.key(i), 2),
                       [&](const VoxelKey&, std::uint32_t j) { around += testimonies[j]; });
    if (!around.shows_mover()) continue;
    moved[i] = true;
    // No ray passes under a foot, so take along the neighbours that no other view vouches for.
    voxels.for_each_in(keys_around(voxels.key(i), 1), [&](const VoxelKey&, std::uint32_t j) {
      if (testimonies[j].voxels > 0 && testimonies[j].touched <= 1) moved[j] = true;
    });
  }

  VoxelGrid<Voxel> kept;
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    if (!moved[i]) kept.at(voxels.key(i)) = voxels[i];
  }
  return kept;
}

}  // namespace changedet::lidar
