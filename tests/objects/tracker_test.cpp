#include "changedet/objects/tracker.hpp"

#include "changedet/objects/segment_vote.hpp"
#include "support/catch.hpp"

using namespace changedet;

namespace {

/// An upright slab of voxels from `x` on, one deep.
Piece slab_at(int x, int width, ChangeKind kind = ChangeKind::appeared, int lift = 0) {
  Piece piece{kind, {2, 2}, {}, {}};
  for (int i = 0; i < width * 6; ++i)
    piece.add({x + i / 6, 0, lift + i % 6}, {{}, 0.2F * static_cast<float>(1 + lift + i % 6)});
  return piece;
}

void deny_between(Tracker& tracker, int low_x, int high_x) {
  tracker.refute(
      keys_around({}, 100),
      [&](const Track&, const VoxelKey& key, const TrackedVoxel&) {
        return key.x >= low_x && key.x <= high_x;
      },
      [](std::size_t count, const auto& body) {
        for (std::size_t i = 0; i < count; ++i) body(i);
      });
}

float confidence_in(const Piece& piece) {
  Tracker tracker;
  tracker.add(piece, 0);
  tracker.summarise();
  return confidence_of(piece.kind, tracker.tracks().front().cues);
}

}  // namespace

TEST_CASE("A segment changes as a whole once more than eta of it has") {
  const Segmentation segments{{0, 0, 0, 0, 1, 1, 1, Segmentation::kNone}, 2};
  CHECK(vote_by_segment(segments, {1, 1, 0, 0, 1, 0, 0, 1}, 0.45) ==
        std::vector<std::uint8_t>{1, 1, 1, 1, 0, 0, 0, 1});
  CHECK(vote_by_segment(segments, {1, 1, 0, 0, 1, 0, 0, 0}, 0.5) == std::vector<std::uint8_t>(8));
}

TEST_CASE("Parts that turn out to be one thing merge under the older id") {
  Tracker tracker;
  tracker.add(slab_at(0, 2), 0);
  tracker.add(slab_at(10, 2), 0);
  tracker.add(slab_at(0, 12, ChangeKind::disappeared), 0);
  tracker.tracks().front().id = 7;
  std::next(tracker.tracks().begin())->id = 4;
  tracker.add(slab_at(3, 6), 1);
  REQUIRE(tracker.tracks().size() == 2);
  CHECK(tracker.tracks().front().id == 4);
  CHECK(tracker.tracks().front().voxels.size() == 60);
}

TEST_CASE("A track parts when what joined it is denied, and ends when all of it is") {
  Tracker tracker;
  tracker.add(slab_at(0, 30), 0);
  tracker.tracks().front().id = 1;
  deny_between(tracker, 3, 19);
  REQUIRE(tracker.tracks().size() == 2);
  CHECK(tracker.tracks().front().id == 1);
  CHECK(tracker.tracks().front().box.min.x == 20);
  CHECK(tracker.tracks().back().id == 0);
  deny_between(tracker, 0, 30);
  CHECK(tracker.tracks().empty());
}

TEST_CASE("A speck in the air is doubted, but a barrier there is not") {
  CHECK(confidence_in(slab_at(0, 3)) > 0.9);
  CHECK(confidence_in(slab_at(0, 1, ChangeKind::appeared, 8)) < 0.1);
  CHECK(confidence_in(slab_at(0, 15, ChangeKind::appeared, 8)) > 0.8);
}
