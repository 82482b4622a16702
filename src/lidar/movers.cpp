#include "lidar/movers.hpp"

#include <utility>

#include "lidar/tile_ground.hpp"

namespace changedet::lidar {
namespace {

constexpr float kLeastMoverHeightM = 0.13F;
constexpr int kSpreadSteps = 2;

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

Testimony testimony_on(const MappedVoxel& voxel, const Vec3f& position, bool standing,
                       const std::vector<PlacedView>& views) {
  if (voxel.settled || (voxel.seen_from_afar && !standing)) return {};
  Sightings sightings;
  for (const PlacedView& view : views) sightings.add(view.look_at(position));
  const int clear = sightings.count(Sight::clear), touched = sightings.count(Sight::touched);
  // The one scan that made a voxel is no witness for it.
  if (voxel.seen_from_afar)
    return {1, static_cast<int>(clear > 0), clear,
            voxel.sums.count() == 1 ? std::max(touched - 1, 0) : touched};
  // The vehicle's deck lies where it lay a moment ago, and hides the ground, so neither counts.
  const int passed = clear + sightings.count(Sight::bridged);
  return passed > 0 || standing ? Testimony{1, static_cast<int>(passed > 0), 2 * passed, 0}
                                : Testimony{};
}

}  // namespace

VoxelGrid<Voxel> without_movers(const VoxelGrid<MappedVoxel>& mapped, const Lattice& lattice,
                                const std::vector<PlacedView>& views) {
  VoxelGrid<Voxel> voxels;
  for (std::size_t i = 0; i < mapped.size(); ++i) voxels.at(mapped.key(i)) = mapped[i].sums.mean();
  const GroundGrid ground = ground_of_tile(voxels, lattice);
  std::vector<Testimony> testimonies(voxels.size());
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    const Vec3f position = lattice.position(voxels.key(i), voxels[i]);
    testimonies[i] =
        testimony_on(mapped[i], position, ground.height_of(position) > kLeastMoverHeightM, views);
  }

  std::vector<bool> moved(voxels.size());
  std::vector<std::uint32_t> front;
  for (std::uint32_t i = 0; i < voxels.size(); ++i) {
    if (testimonies[i].seen_through == 0) continue;
    Testimony around;
    voxels.for_each_in(keys_around(voxels.key(i), 2),
                       [&](const VoxelKey&, std::uint32_t j) { around += testimonies[j]; });
    moved[i] = around.shows_mover();
    if (moved[i]) front.push_back(i);
  }
  // No ray passes under a foot or a bumper, so take along what adjoins and no view vouches for.
  for (int step = 0; step < kSpreadSteps; ++step) {
    for (const std::uint32_t i : std::exchange(front, {})) {
      voxels.for_each_in(keys_around(voxels.key(i), 1), [&](const VoxelKey&, std::uint32_t j) {
        if (moved[j] || testimonies[j].voxels == 0 || testimonies[j].touched > testimonies[j].clear)
          return;
        moved[j] = true;
        front.push_back(j);
      });
    }
  }

  VoxelGrid<Voxel> kept;
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    if (!moved[i]) kept.at(voxels.key(i)) = voxels[i];
  }
  return kept;
}

}  // namespace changedet::lidar
