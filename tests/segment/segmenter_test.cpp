#include <vector>

#include "changedet/segment/difference.hpp"
#include "changedet/segment/graph_cut_segmenter.hpp"
#include "changedet/segment/neighbour_edges.hpp"
#include "changedet/segment/pair_sampling.hpp"
#include "support/catch.hpp"

using namespace changedet;

namespace {

struct Bead {
  float x, y, z;
  int material;
};

/// Three runs of 20 beads, 20 cm apart. The outer two are of one material.
std::vector<Bead> string_of_beads() {
  std::vector<Bead> beads(60);
  for (int i = 0; i < 60; ++i) beads[i] = {0.2F * static_cast<float>(i), 0, 0, i / 20 % 2};
  return beads;
}

}  // namespace

TEST_CASE("Table 1's functions give the values of their formulas, either way round") {
  using Two = std::array<float, 2>;
  const Two x{3, 0}, y{0, 4};
  ProjectedDistance<2, 1> projected;
  projected.project.weights = {{{2}, {0}}};
  for (const auto& [a, b] : {std::pair{x, y}, std::pair{y, x}}) {
    CHECK(AbsoluteDifference{}(a, b) == Two{3, 4});
    CHECK(EuclideanDistance{}(a, b)[0] == 5);
    CHECK(projected(a, b)[0] == 6);
  }
  CHECK(DifferenceAndSum{}(Two{1, 5}, Two{3, 1}) == std::array<float, 4>{2, 4, 4, 6});
  CHECK(CosineSimilarity{}(x, Two{3, 4})[0] == Approx(0.6));
  CHECK(CosineSimilarity{}(x, Two{})[0] == 0);
}

TEST_CASE("A seed is not penalised for being unlike the other candidates") {
  // 1 agrees with 0 and 2, and strongly rejects 3. A plain sum would choose 0.
  const float c[4][4] = {{0, 1, 0, 0}, {1, 0, 0.5F, -9}, {0, 0.5F, 0, 0}, {0, -9, 0, 0}};
  const auto similarity = pairwise([&](std::uint32_t i, std::uint32_t j) { return c[i][j]; });
  CHECK(select_seed(std::vector<std::uint32_t>{3, 0, 1, 2}, similarity) == 1U);
  CHECK_FALSE(select_seed(std::vector<std::uint32_t>{1, 3}, similarity));
  CHECK_FALSE(select_seed({}, similarity));
}

TEST_CASE("A cloud of the user's own points is split by material, then by contact") {
  const std::vector<Bead> beads = string_of_beads();
  const std::vector<Edge> edges = neighbour_edges(beads, 0.3);
  REQUIRE(edges.size() == 59);
  // The classifier is mildly wrong about bead 10, and its neighbours outvote that.
  const auto similarity = pairwise([&](std::uint32_t i, std::uint32_t j) {
    if (i == 10 || j == 10) return -0.3F;
    return beads[i].material == beads[j].material ? 1.0F : -1.0F;
  });
  const Segmentation whole = segment_scene(beads.size(), edges, similarity);
  CHECK(whole.count == 2);
  const Segmentation pieces = connected_pieces(whole, edges);
  for (int i = 0; i < 60; ++i) REQUIRE(pieces.segment_of[i] == i / 20);
}

TEST_CASE("Segmentation ends whatever the classifier says") {
  const auto count = [](auto confidence) { return segment_scene(40, {}, pairwise(confidence)); };
  const Segmentation noise = count([](std::uint32_t, std::uint32_t) { return -1.0F; });
  CHECK(noise.segment_of == std::vector<std::int32_t>(40, Segmentation::kNone));
  // One that changes its mind leaves each segment with its seed alone.
  const auto fickle = [](std::uint32_t, Span<const std::uint32_t> others, Span<float> out) {
    std::fill(out.begin(), out.end(), others.size() == 1 ? 1.0F : -1.0F);
  };
  CHECK(segment_scene(40, {}, fickle).count == 39);
  CHECK(segment_scene(0, {}, fickle).count == 0);
}

TEST_CASE("Triplets hold a near voxel of the seed's object and one of another category") {
  const std::vector<Bead> beads = string_of_beads();
  std::vector<VoxelLabel> labels(60, {40, 0});
  labels[28] = {};
  labels[29] = labels[30] = {30, 1};
  labels[31] = labels[32] = {30, 2};
  Random random(4);
  const std::vector<Triplet> triplets = draw_triplets(beads, labels, 200, 2, random);
  REQUIRE(triplets.size() == 200);
  int rare_seeds = 0;
  for (const auto& [seed, alike, unlike] : triplets) {
    REQUIRE((alike != seed && labels[alike].category == labels[seed].category &&
             labels[alike].instance == labels[seed].instance));
    REQUIRE(labels[unlike].category + labels[seed].category == 70);
    REQUIRE(std::abs(beads[unlike].x - beads[seed].x) < 2);
    rare_seeds += labels[seed].category == 30;
  }
  CHECK(rare_seeds >= 100);
}
