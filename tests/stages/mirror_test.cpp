#include "changedet/score/mirror.hpp"

#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// In voxels. The map has a floor at z = 0, and a wall at x = 40 behind a patch that has gone.
struct PuddleScene {
  const Lattice in_voxels{1, {}};
  const Vec3f up{0, 0, 1}, sensor{0.5F, 0.5F, 10.5F};
  SurfelGrid map, drive;
  VoxelSet patch;

  explicit PuddleScene(int patch_z = 0) {
    const KeyBox keys{{18, -4, patch_z}, {28, 4, patch_z}};
    for_each_key({{0, -12, 0}, {40, 12, 0}}, [&](const VoxelKey& key) {
      if (!keys.contains({key.x, key.y, patch_z})) fill(map, {key, key});
    });
    fill(map, {{40, -12, 0}, {40, 12, 20}});
    fill(map, keys);
    SurfelGroup gone;
    map.for_each_in(keys, [&](const Surfel& surfel) { gone.push_back(&surfel); });
    patch = VoxelSet::of(gone);
  }

  /// With returns in `box` that the map lacks.
  float share_with(const KeyBox& box) {
    fill(drive, box);
    for (SurfelBlock& block : drive.blocks()) {
      block.unshared = block.mask;
      for (Surfel& surfel : block.surfels) {
        const Vec3f back = sensor - position_in(in_voxels, surfel);
        surfel.to_sensor = Direction(back / norm(back));
      }
    }
    return mirrored_share(patch, up, {map, drive, {}, kVoxelM, 1});
  }
};

}  // namespace

TEST_CASE("A patch of the floor is flush, and the top of a low object is not") {
  const int z = GENERATE(0, 1, 2);
  const PuddleScene scene(z);
  const Vec3f middle = scene.in_voxels.position({23, 0, z}, kCentred);
  CHECK(is_flush(scene.patch, scene.in_voxels, middle, scene.up, scene.map) == (z == 0));
}

TEST_CASE("Returns beyond a patch count as mirrored only if they are the image of a mapped thing") {
  // Rays to x = 40 and z = -5 to -10 cross the floor at x = 20 to 27.
  const KeyBox image_of_wall{{40, -4, -10}, {40, 4, -5}};
  CHECK(PuddleScene().share_with(image_of_wall) > 0.95);
  // The image of nothing, and the bottom of a hole.
  CHECK(PuddleScene().share_with({{34, -4, -7}, {34, 4, -4}}) == 0);
  CHECK(PuddleScene().share_with({{23, -4, -2}, {28, 4, -2}}) == 0);
  CHECK(PuddleScene(1).share_with(image_of_wall) == 0);
}
