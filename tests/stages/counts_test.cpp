#include "changedet/evidence/missing_hits.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;

namespace {

void add_times(RayCounts& counts, RayOutcome outcome, int times) {
  for (int i = 0; i < times; ++i) counts.add(outcome);
}

/// Its own visit hit it `hits` times, from afar, and the other passed through it `passes` times.
Surfel counted(int hits, int passes) {
  Surfel surfel;
  surfel.nearest = surfel.farthest = 30;
  add_times(surfel.own, RayOutcome::hit, hits);
  add_times(surfel.other, RayOutcome::pass, passes);
  return surfel;
}

Evidence weigh_as(bool mapped, const Surfel& surfel) {
  return mapped ? weigh_mapped(surfel) : weigh_driven(surfel, surfel.last_scan);
}

}  // namespace

TEST_CASE("The hit rate follows the share of hits, however long the watch") {
  const int period = GENERATE(1, 2, 5);
  RayCounts counts;
  for (int scan = 0; scan < 5000; ++scan) {
    counts.add(scan % period == 0 ? RayOutcome::hit : RayOutcome::pass);
    counts.add(RayOutcome::none);
  }
  CHECK(counts.hit_rate() == Approx(1.0 / period).margin(0.05));
}

TEST_CASE("Counts still turn after a long watch") {
  RayCounts counts;
  add_times(counts, RayOutcome::hit, 5000);
  CHECK(counts.solid());
  add_times(counts, RayOutcome::pass, 2 * RayCounts::kMemory);
  CHECK_FALSE(counts.solid());
}

TEST_CASE("Missing hits are evidence in both directions, and silence is not") {
  const bool mapped = GENERATE(true, false);
  CHECK(weigh_as(mapped, counted(10, 10)).verdict == Verdict::evidence);
  CHECK(weigh_as(mapped, counted(1, 5)).verdict == Verdict::evidence);
  CHECK(weigh_as(mapped, counted(10, 0)).verdict == Verdict::unknown);

  Surfel in_both = counted(10, 0);
  add_times(in_both.other, RayOutcome::hit, 10);
  CHECK(weigh_as(mapped, in_both).verdict == Verdict::shared);
}

TEST_CASE("Rays through a leaf that its own visit mostly missed are no evidence") {
  Surfel leaf = counted(0, 10);
  for (int i = 0; i < 4; ++i) {
    add_times(leaf.own, RayOutcome::pass, 7);
    leaf.own.add(RayOutcome::hit);
  }
  CHECK(weigh_as(GENERATE(true, false), leaf).verdict != Verdict::evidence);
}

TEST_CASE("Evidence grows surer with each scan") {
  const bool mapped = GENERATE(true, false);
  float last = 0;
  for (int scans = 1; scans < 300; ++scans) {
    const float strength = weigh_as(mapped, counted(scans, scans)).strength;
    REQUIRE(strength >= last);
    last = strength;
  }
  CHECK(weigh_as(mapped, counted(1, 1)).strength < last);
  CHECK(last == 1);
}

TEST_CASE("Evidence is taken back when the counts turn") {
  Surfel gone = counted(10, 4);
  REQUIRE(weigh_mapped(gone).verdict == Verdict::evidence);
  add_times(gone.other, RayOutcome::hit, 4);
  CHECK(weigh_mapped(gone).verdict == Verdict::shared);

  Surfel come = counted(20, 10);
  REQUIRE(weigh_driven(come, 0).verdict == Verdict::evidence);
  add_times(come.own, RayOutcome::pass, 6);
  CHECK(weigh_driven(come, 6).verdict != Verdict::evidence);
}

TEST_CASE("What leaves in the middle of a long watch has disappeared") {
  Surfel surfel = counted(10, 0);
  add_times(surfel.other, RayOutcome::hit, 1000);
  surfel.other.add(RayOutcome::pass);
  CHECK(weigh_mapped(surfel).verdict == Verdict::shared);
  add_times(surfel.other, RayOutcome::pass, 20);
  CHECK(weigh_mapped(surfel).verdict == Verdict::evidence);
}

TEST_CASE("What arrives in the middle of a long watch has appeared, and stays so") {
  Surfel surfel = counted(0, 10);
  surfel.earlier_passes = 4;
  for (std::uint32_t scan = 1; scan < 300; ++scan) {
    surfel.own.add(RayOutcome::hit);
    surfel.last_scan = scan;
    REQUIRE(weigh_driven(surfel, scan).verdict == Verdict::evidence);
  }
  CHECK(weigh_driven(surfel, 1000).verdict == Verdict::evidence);
}
