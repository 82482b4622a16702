#include "changedet/score/context_cues.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// A mapped floor at z = 0, and a segment of the drive.
struct CueScene {
  SurfelGrid map, drive;
  TileSet tiles;
  Visits visits{map, drive, tiles, kVoxelM, 1, Pose::from_translation({0, -5, 0.5})};

  CueScene() { fill(map, {{-12, -12, 0}, {20, 12, 0}}); }

  /// `by_map` is what the map's rays did there.
  void add(const KeyBox& box, const RayCounts& by_map) {
    fill(drive, box);
    for_each_key(box, [&](const VoxelKey& key) { drive.at(key).other = by_map; });
  }

  Cues cues_of(const KeyBox& box) {
    for (SurfelGrid* grid : {&map, &drive}) {
      for (SurfelBlock& block : grid->blocks()) {
        for (Surfel& surfel : block.surfels) {
          surfel.to_sensor = Direction({0, -0.8F, 0.6F});
          surfel.nearest = 8;
          fit_shape(surfel, *grid);
        }
      }
    }
    Segment segment;
    drive.for_each_in(box, [&](const Surfel& surfel) { segment.surfels.push_back(&surfel); });
    const SurfelGroup evidence = evidence_in(segment, visits);
    Cues cues = own_cues_of(segment, evidence, visits);
    set_context_cues(segment, evidence, visits, kUninformedModel, find_up(visits), cues);
    return cues;
  }
};

const RayCounts kSeenEmpty = RayCounts::of(0, 10);

}  // namespace

TEST_CASE("A board's own cues are its size, its shape and its counts") {
  CueScene scene;
  scene.add({{0, 0, 10}, {7, 0, 13}}, kSeenEmpty);
  scene.add({{8, 0, 10}, {9, 0, 13}}, {});
  const Cues cues = scene.cues_of({{0, 0, 10}, {9, 0, 13}});
  CHECK(cues[cue::size] == Approx(std::log(8 * 4)));
  CHECK(cues[cue::unknown] == Approx(2.0 / 10));
  // The variance of n evenly spaced points is (n^2 - 1) / 12.
  CHECK(std::exp(cues[cue::length]) == Approx(std::sqrt(63.0 / 12)).epsilon(0.05));
  CHECK(std::exp(cues[cue::width]) == Approx(std::sqrt(15.0 / 12)).epsilon(0.05));
  CHECK(cues[cue::hits] == Approx(std::log1p(10)));
  for (const auto all : {cue::flat, cue::rate, cue::strength}) CHECK(cues[all] == Approx(1));
  for (const auto none : {cue::scattered, cue::brackets, cue::gone, cue::merged, cue::many})
    CHECK(cues[none] == 0);
}

TEST_CASE("A board in the air has its height as a cue, and no mapped context") {
  CueScene scene;
  const KeyBox board{{0, 0, 15}, {7, 0, 18}};
  scene.add(board, kSeenEmpty);
  scene.visits.sensor->translation.z = 0.1;
  const Cues cues = scene.cues_of(board);
  CHECK(std::expm1(cues[cue::height]) == Approx(15 * kVoxelM).margin(0.05));
  CHECK(cues[cue::vote] == 1);
  CHECK(cues[cue::in_the_open] > 0);
  for (const auto none : {cue::map_count, cue::kernel, cue::coplanar}) CHECK(cues[none] == 0);
}

TEST_CASE("A fringe of a mapped wall is outvoted, and is near the map and in its plane") {
  const KeyBox wall{{0, 0, 10}, {7, 0, 13}}, fringe{{8, 0, 10}, {9, 0, 13}};
  CueScene scene;
  fill(scene.map, wall);
  scene.add(wall, RayCounts::of(10, 0));
  scene.add(fringe, kSeenEmpty);
  const Cues cues = scene.cues_of({wall.min, fringe.max});
  CHECK(cues[cue::vote] == Approx(2.0 / 10));
  CHECK(std::exp(cues[cue::gap]) < 2.5);
  CHECK(cues[cue::coplanar] > 0.8);
  CHECK(cues[cue::map_flat] > 0.8);
  CHECK(cues[cue::kernel] > 0);
  CHECK(cues[cue::in_the_open] == 0);
}
