// What is kept from scan to scan, against what is worked out afresh.
#include "changedet/evidence/drive_counts.hpp"
#include "changedet/score/fitted_scorer.hpp"
#include "changedet/segment/evidence_segmenter.hpp"
#include "stages/mapped_yard.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

SurfelGroup all_evidence(ChangeKind kind, const Visits& visits) {
  SurfelGroup found;
  for (const SurfelBlock& block : visits.own(kind).blocks()) {
    block.for_slots(block.suspects, [&](const Surfel& surfel) {
      if (visits.is_evidence(kind, surfel)) found.push_back(&surfel);
    });
  }
  std::sort(found.begin(), found.end(), is_before);
  return found;
}

std::vector<SurfelGroup> listed(const EvidenceGroups& groups) {
  std::vector<SurfelGroup> all;
  for (const EvidenceGroups::Id id : groups.ids()) all.push_back(groups[id]);
  return all;
}

/// The shed has gone, a van has come, and a walker crosses. The lidar sees 60 degrees of the yard,
/// and turns, so that most of it is out of view. Calls `after_scan(visits)`.
template <class AfterScan>
void look_around_yard(const AfterScan& after_scan) {
  DriveCounts counts(yard_map(), {kRangeM});
  for (int i = 0; i < 24; ++i) {
    const Box walker{{-3 + 0.4 * i, -2, 0}, {-2.6 + 0.4 * i, -1.6, 1.8}};
    const Pose pose = Pose::from_yaw(0.6 * i, {0.05 * i, 0.3, 1.5});
    FilteredScan scan = filtered(sim::cast(yard_with({kYardVan, walker}), wide_lidar(), pose, i));
    for (Vec3f& point : scan.points) point = point.x > 1.7F * std::abs(point.y) ? point : Vec3f{};
    if (i == 12) counts = DriveCounts(counts);
    if (i == 18) counts.unload(counts.map().all_tiles(), {{-15, -20, 5}});
    counts.add(place_scan(scan, pose, kVoxelM, kNoiseM), 0, 0.1 * i);
    after_scan(counts.visits());
  }
}

}  // namespace

TEST_CASE("Kept groups are those of a fresh start, as evidence comes and goes") {
  Random random(GENERATE(1, 2, 3));
  SurfelGrid drive;
  const SurfelGrid map;
  const TileSet tiles;
  EvidenceGroups groups(ChangeKind::appeared, 3);
  TouchedBlocks touched;
  const auto draw = [&](int side) { return static_cast<int>(random.below(side)) - side / 2; };
  for (std::uint32_t scan = 1; scan <= 80; ++scan) {
    for (int edit = 0; edit < 15; ++edit) {
      const VoxelKey key{draw(64), draw(64), draw(6)};
      const bool is_new = drive.find(key) == nullptr;
      Surfel& surfel = drive.at(key);
      if (is_new) surfel.nearest = static_cast<std::uint8_t>(random.below(45));
      surfel.own = RayCounts::of(10, 0);
      surfel.other = RayCounts::of(0, 10);
      SurfelBlock& block = *drive.find_block(block_of(key));
      set_slot(block.suspects, key, true);
      if (edit % 5 == 0) block.erase(random.below(UINT32_MAX));
      block.touched.set(scan);
    }
    const VoxelKey unloaded{draw(10), draw(10), 0};
    drive.extract_if([&](const SurfelBlock& block) { return block.key == unloaded; });

    const Visits visits{map, drive, tiles, kVoxelM, scan, Pose{}};
    touched.advance_to(visits);
    groups.update(visits, touched);
    REQUIRE(listed(groups) == group_surfels(all_evidence(ChangeKind::appeared, visits), 3));
  }
  CHECK(groups.ids().size() > 3);
}

TEST_CASE("Counting stamps every block whose evidence it changes or moves") {
  const ChangeKind kind = GENERATE(ChangeKind::appeared, ChangeKind::disappeared);
  EvidenceGroups groups(kind, 1);
  TouchedBlocks touched;
  std::size_t most = 0;
  look_around_yard([&](const Visits& visits) {
    touched.advance_to(visits);
    groups.update(visits, touched);
    SurfelGroup members;
    for (const SurfelGroup& group : listed(groups))
      members.insert(members.end(), group.begin(), group.end());
    const SurfelGroup expected = all_evidence(kind, visits);
    REQUIRE(std::is_permutation(members.begin(), members.end(), expected.begin(), expected.end()));
    most = std::max(most, members.size());
  });
  CHECK(most > 100);
}

TEST_CASE("An untouched segment keeps the score that it would get again") {
  GraphCutSegmenter segmenter(kUninformedModel, {});
  FittedScorer recalling(kUninformedModel, {}), scoring_all(kUninformedModel, {});
  std::size_t untouched = 0;
  look_around_yard([&](const Visits& visits) {
    std::vector<Segment> segments = segmenter(visits);
    const std::vector<Candidate> recalled = recalling(segments, visits);
    for (Segment& segment : segments) untouched += std::exchange(segment.is_untouched, false);
    const std::vector<Candidate> scored = scoring_all(segments, visits);
    REQUIRE(recalled.size() == scored.size());
    for (std::size_t i = 0; i < scored.size(); ++i) {
      CHECK(recalled[i].voxels.keys() == scored[i].voxels.keys());
      CHECK(recalled[i].confidence == Approx(scored[i].confidence).margin(0.01));
      CHECK(recalled[i].shown == scored[i].shown);
    }
  });
  CHECK(untouched > 10);
}
