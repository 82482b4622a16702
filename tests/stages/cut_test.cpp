#include "changedet/segment/evidence_segmenter.hpp"
#include "changedet/segment/vote.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// Voxels are alike if their intensities are.
class ByIntensity : public VoxelModel {
 public:
  void similarity(Span<const FeatureVector> seeds, Span<const FeatureVector> others,
                  Span<float> out) const override {
    for (std::size_t i = 0; i < others.size(); ++i) {
      const float apart =
          seeds[seeds.size() == 1 ? 0 : i][feature::intensity] - others[i][feature::intensity];
      out[i] = std::abs(apart) < 0.05F ? 1 : -1;
    }
  }
  Embedding embed(const FeatureVector& features) const override {
    return {features[feature::intensity]};
  }
};

/// A drive whose verdicts are given. What is shared is in the map too.
class JudgedVisit {
 public:
  void add(const KeyBox& box, Verdict verdict, std::uint8_t intensity = 100, int passes = 10) {
    fill(drive_, box);
    if (verdict == Verdict::shared) fill(map_, box);
    for_each_key(box, [&](const VoxelKey& key) {
      drive_.at(key).voxel.intensity = intensity;
      drive_.at(key).other = RayCounts::of(verdict == Verdict::shared ? 10 : 0,
                                           verdict == Verdict::evidence ? passes : 0);
    });
  }

  /// As a lidar at y = -infinity sees it.
  std::vector<Segment> cut() {
    for (SurfelBlock& block : drive_.blocks()) {
      block.suspects = block.mask;
      for (Surfel& surfel : block.surfels) {
        surfel.to_sensor = Direction({0, -1, 0});
        surfel.nearest = 8;
        fit_shape(surfel, drive_);
      }
    }
    return segmenter_({map_, drive_, {}, kVoxelM, ++scans_});
  }

 private:
  SurfelGrid drive_, map_;
  ByIntensity model_;
  GraphCutSegmenter segmenter_{model_, {}};
  std::uint32_t scans_ = 0;
};

std::size_t count_within(const Segment& segment, const KeyBox& box) {
  return std::count_if(segment.surfels.begin(), segment.surfels.end(),
                       [&](const Surfel* surfel) { return box.contains(surfel->key); });
}

}  // namespace

TEST_CASE("The cut takes a whole object, and leaves the floor that it stands on") {
  const KeyBox object{{0, 0, 1}, {3, 3, 5}};
  JudgedVisit visit;
  visit.add({{-8, -8, 0}, {11, 11, 0}}, Verdict::shared);
  visit.add(object, Verdict::evidence);
  const std::vector<Segment> segments = visit.cut();
  REQUIRE(segments.size() == 1);
  CHECK(segments[0].surfels.size() == 4 * 4 * 5);
  CHECK(count_within(segments[0], object) == 4 * 4 * 5);
}

TEST_CASE("An object gains a band of itself that the other visit could not see") {
  const KeyBox band{{0, 0, 3}, {0, 5, 3}};
  JudgedVisit visit;
  visit.add({{0, 0, 0}, {0, 5, 6}}, Verdict::evidence);
  visit.add(band, Verdict::unknown);
  const std::vector<Segment> segments = visit.cut();
  REQUIRE(segments.size() == 1);
  CHECK(count_within(segments[0], band) == 6);
}

TEST_CASE("An object does not gain an unlike thing beside it") {
  JudgedVisit visit;
  visit.add({{0, 0, 0}, {0, 5, 6}}, Verdict::evidence, 40);
  visit.add({{0, 6, 0}, {0, 12, 6}}, Verdict::unknown, 220);
  const std::vector<Segment> segments = visit.cut();
  REQUIRE(segments.size() == 1);
  CHECK(count_within(segments[0], {{0, 0, 0}, {0, 5, 6}}) == 6 * 7);
  CHECK(count_within(segments[0], {{0, 7, 0}, {0, 12, 6}}) == 0);
}

TEST_CASE("Evidence that is scattered through an unchanged bush is smoothed away") {
  JudgedVisit visit;
  visit.add(keys_around({}, 4), Verdict::shared);
  for (int i = 0; i < 27; ++i)
    visit.add(keys_around(VoxelKey{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1} * 2, 0), Verdict::evidence,
              100, 1);
  const std::vector<Segment> segments = visit.cut();
  REQUIRE(segments.size() == 1);
  CHECK(segments[0].is_smoothed_away);
}

TEST_CASE("A person who touches a new lorry is a segment of their own, and the lorry is one") {
  const KeyBox person{{14, -2, 0}, {16, -1, 8}};
  JudgedVisit visit;
  visit.add({{0, 0, 0}, {40, 0, 15}}, Verdict::evidence);
  for (const int x : {0, 40}) visit.add({{x, 1, 0}, {x, 11, 15}}, Verdict::evidence);
  if (GENERATE(false, true)) REQUIRE(visit.cut().size() == 1);  // They come later.
  visit.add(person, Verdict::evidence, GENERATE(100, 220));

  std::vector<Segment> segments = visit.cut();
  REQUIRE(segments.size() == 2);
  const Segment& smaller =
      segments[segments[0].surfels.size() < segments[1].surfels.size() ? 0 : 1];
  CHECK(count_within(smaller, person) >= 3 * 9);
  CHECK(count_within(smaller, person.grown(1)) == smaller.surfels.size());
}

TEST_CASE("A segment changes as a whole, when more than its share of voxels have") {
  Segmentation segments;
  segments.segment_of = {0, 0, 0, 0, 1, 1, 1, 1, Segmentation::kNone};
  segments.count = 2;
  const std::vector<std::uint8_t> voted =
      vote_by_segment(segments, {1, 1, 1, 0, 1, 1, 0, 0, 1}, 0.5);
  CHECK(voted == std::vector<std::uint8_t>{1, 1, 1, 1, 0, 0, 0, 0, 1});
}
