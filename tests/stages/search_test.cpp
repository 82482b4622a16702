// The quick searches, against trying everything.
#include <map>
#include <set>

#include "changedet/core/random.hpp"
#include "changedet/evidence/round_robin.hpp"
#include "changedet/segment/grouping.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

int whole_below(Random& random, int end) { return static_cast<int>(random.below(end)); }

/// Each surfel's group, as its first member, by flooding over every pair.
std::vector<std::size_t> flooded_groups(const SurfelGroup& surfels) {
  const Lattice in_voxels(1, {});
  std::vector<std::size_t> group(surfels.size(), SIZE_MAX);
  for (std::size_t seed = 0; seed < surfels.size(); ++seed) {
    for (std::vector<std::size_t> open{seed}; !open.empty();) {
      const std::size_t a = open.back();
      open.pop_back();
      if (group[a] != SIZE_MAX) continue;
      group[a] = seed;
      for (std::size_t b = 0; b < surfels.size(); ++b) {
        const float apart =
            norm(position_in(in_voxels, *surfels[a]) - position_in(in_voxels, *surfels[b]));
        if (apart < std::max(link_radius(*surfels[a]), link_radius(*surfels[b]))) open.push_back(b);
      }
    }
  }
  return group;
}

}  // namespace

TEST_CASE("The nearest ray is within a column of the truly nearest, also across the seam") {
  constexpr int kColumns = 3, kRows = RangeView::kReachRows, kTurn = RangeView::kColumns;
  Random random(GENERATE(1, 2, 3));
  std::vector<RangeView::Ray> rays(GENERATE(12, 60, 400));
  for (RangeView::Ray& ray : rays) {
    ray = {static_cast<std::uint16_t>(RangeView::wrapped(whole_below(random, 40) - 20)),
           static_cast<std::uint16_t>(270 + whole_below(random, 100)), 100};
  }
  const RangeView view(rays, 0.025F, kRangeM);
  int found = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Bearing at{2 * kTurn - 16 + static_cast<float>(whole_below(random, 3200)) / 100,
                     static_cast<float>(view.first_row() +
                                        whole_below(random, view.end_row() - view.first_row())) +
                         0.3F,
                     10};
    float least_rad = Boxf::kHuge;
    for (const RangeView::Ray& ray : rays) {
      const int columns = RangeView::wrapped(ray.column - static_cast<int>(at.column) + kTurn / 2) -
                          kTurn / 2,
                rows = ray.row - static_cast<int>(at.row);
      if (std::abs(columns) > kColumns || rows < -kRows || rows >= kRows) continue;
      const float across = static_cast<float>(columns) + 0.5F - (at.column - std::floor(at.column));
      least_rad =
          std::min(least_rad, std::hypot(across * RangeView::kColumnRad,
                                         (static_cast<float>(rows) + 0.2F) * RangeView::kRowRad));
    }
    const RaySearch search(view, at, 1);
    REQUIRE(search.any_within(kColumns, kRows) == (least_rad < Boxf::kHuge));
    if (least_rad == Boxf::kHuge) continue;
    ++found;
    const RaySearch::Cell cell = search.nearest(kColumns);
    REQUIRE(view.steps_at(RangeView::wrapped(cell.column), cell.row) == 100);
    REQUIRE(std::sqrt(search.ray_at(cell).squared_miss_rad) < least_rad + RangeView::kColumnRad);
  }
  CHECK(found > 50);
}

TEST_CASE("Surfels are grouped as if every pair had been tried") {
  Random random(GENERATE(1, 2, 3));
  const int side = GENERATE(8, 22, 36);
  SurfelGrid grid;
  for (int i = 0; i < 250; ++i) {
    const auto drawn = [&](int end) {
      return Vec3i{whole_below(random, end), whole_below(random, end), whole_below(random, end)};
    };
    Surfel& surfel = grid.at(drawn(side) - Vec3i{10, 10, 10});
    surfel.voxel.offset = drawn(256).cast<std::uint8_t>();
    surfel.nearest = static_cast<std::uint8_t>(whole_below(random, 60));
  }
  SurfelGroup surfels;
  grid.for_each_in(keys_around({}, 30), [&](const Surfel& surfel) { surfels.push_back(&surfel); });
  const std::vector<std::size_t> first = flooded_groups(surfels);
  std::map<std::size_t, std::set<const Surfel*>> by_first;
  for (std::size_t i = 0; i < surfels.size(); ++i) by_first[first[i]].insert(surfels[i]);
  std::set<std::set<const Surfel*>> expected, found;
  for (const auto& [seed, members] : by_first) {
    if (members.size() >= 2) expected.insert(members);
  }
  for (const SurfelGroup& group : group_surfels(surfels, 2))
    found.emplace(group.begin(), group.end());
  CHECK(found == expected);
}

TEST_CASE(
    "Four scans in turn ask about each slot once, and each about a quarter of any floor or wall") {
  std::uint64_t all = 0;
  for (std::uint32_t scan = 5; scan < 9; ++scan) {
    CHECK((all & RoundRobinStep{scan}.quarter()) == 0);
    all |= RoundRobinStep{scan}.quarter();
    std::array<std::array<int, kBlockSide>, 3> in_layer{};
    for_each_slot(RoundRobinStep{scan}.quarter(), [&](int slot) {
      const VoxelKey key = key_at_slot({}, slot);
      ++in_layer[0][key.x], ++in_layer[1][key.y], ++in_layer[2][key.z];
    });
    for (const auto& layers : in_layer) CHECK(layers == std::array{4, 4, 4, 4});
  }
  CHECK(all == kAllSlots);
}

TEST_CASE("Each of several lidars probes every block, also with thinned scans") {
  const std::uint32_t lidars = GENERATE(1, 2, 4);
  const PlacedScan thinned = place_scan({{}, {}, {}, {}, 0, kRangeM}, {}, kVoxelM, kNoiseM);
  SurfelBlock block;
  block.key.x = GENERATE(0, 1, 2, 3);
  RoundRobin round_robin;
  std::vector<int> asked(lidars);
  for (std::uint32_t scan = 0; scan < 9 * lidars; ++scan)
    asked[scan % lidars] += static_cast<int>(
        round_robin.next(scan % lidars, thinned).slots(block, thinned) == kAllSlots);
  CHECK(asked == std::vector<int>(lidars, 3));  // At first, and twice in eight.
}
