#include "changedet/segment/evidence_cut.hpp"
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

/// A visit whose verdicts are given by hand. What is shared is in the other visit too.
class JudgedVisit {
 public:
  void add(const KeyBox& box, Verdict verdict, std::uint8_t intensity = 100, float strength = 1) {
    fill(surfels_, box);
    if (verdict == Verdict::shared) fill(other_, box);
    for_each_key(box, [&](const VoxelKey& key) {
      surfels_.at(key).voxel.intensity = intensity;
      verdicts_[key] = {verdict, verdict == Verdict::evidence ? strength : 0};
    });
  }

  std::vector<Segment> cut() const {
    SurfelGroup evidence;
    for (const auto& [key, weighed] : verdicts_) {
      if (weighed.verdict == Verdict::evidence) evidence.push_back(surfels_.find(key));
    }
    const WeighedVisit visit{surfels_, other_,
                             [&](const Surfel& surfel) { return verdicts_.at(surfel.key); }};
    const ByIntensity model;
    const SegmentParams params;
    return EvidenceCut(evidence, visit, model, params).segments();
  }

 private:
  SurfelGrid surfels_, other_;
  std::map<VoxelKey, Evidence, KeyOrder> verdicts_;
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
  CHECK(segments[0].vote > 0.9F);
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

TEST_CASE("Evidence that is scattered through an unchanged bush makes no segment") {
  JudgedVisit visit;
  visit.add(keys_around({}, 4), Verdict::shared);
  for (int i = -2; i <= 2; ++i)
    visit.add(keys_around({i, i % 2, -i}, 0), Verdict::evidence, 100, 0.6F);
  CHECK(visit.cut().empty());
}

TEST_CASE("A segment changes as a whole, when more than its share of voxels have") {
  Segmentation segments;
  segments.segment_of = {0, 0, 0, 0, 1, 1, 1, 1, Segmentation::kNone};
  segments.count = 2;
  const std::vector<std::uint8_t> voted =
      vote_by_segment(segments, {1, 1, 1, 0, 1, 1, 0, 0, 1}, 0.5);
  CHECK(voted == std::vector<std::uint8_t>{1, 1, 1, 1, 0, 0, 0, 0, 1});
}
