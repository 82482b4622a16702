// What is found in images: proposals, clusters, registration, the mask and the place signature.
#include "changedet/vision/clusters.hpp"
#include "changedet/vision/place_signature.hpp"
#include "changedet/vision/proposal_training.hpp"
#include "changedet/vision/proposal_weights.hpp"
#include "changedet/vision/registration.hpp"
#include "changedet/vision/words/word_mask.hpp"
#include "support/catch.hpp"
#include "words/descriptors.hpp"

namespace changedet::words {
namespace {

std::array<int, 4> corners(const Region& r) { return {r.left, r.top, r.right, r.bottom}; }

// Plain rectangles on a noisy ground.
BoxedImage boxed_image(int width, int height, int objects, Random& random) {
  const auto below = [&](int bound) { return static_cast<int>(random.below(bound)); };
  BoxedImage boxed{{width, height}, {}};
  for (float& value : boxed.image.values) value = static_cast<float>(60 + below(20));
  for (int i = 0; i < objects; ++i) {
    const int x = below(width - 60), y = below(height - 60), shade = 110 + below(140);
    const Region box{x, y, x + 24 + below(36), y + 24 + below(36)};
    for (int row = y; row < box.bottom; ++row) {
      std::fill_n(boxed.image.row(row) + x, box.width(), shade);
    }
    boxed.objects.push_back(box);
  }
  return boxed;
}

Image grey_image(const FloatImage& plane, float gain = 1) {
  Image image{plane.width, plane.height, PixelFormat::grey8, {}};
  for (const float value : plane.values) image.bytes.push_back(std::uint8_t(gain * value));
  return image;
}

TEST_CASE("Resampling averages by area, whatever the pixel format") {
  const std::uint8_t grey[] = {0, 30, 90};
  const std::uint16_t rgba[] = {0, 0, 0, 9, 30 * 257, 30 * 257, 30 * 257, 9, 0, 180 * 257, 0, 9};
  for (const ImageView& view : {ImageView{grey, 3, 1, 3, PixelFormat::grey8},
                                ImageView{rgba, 3, 1, 24, PixelFormat::rgba16}}) {
    const FloatImage plane = grey_plane(view, 2, 1);
    CHECK(plane.at(0, 0) == Approx(10));
    CHECK(plane.at(1, 0) == Approx(70));
  }
}

TEST_CASE("Proposals put objects first, with the built-in weights and with trained ones") {
  Random random(1);
  std::vector<BoxedImage> training(12);
  for (BoxedImage& boxed : training) boxed = boxed_image(200, 150, 2, random);
  for (const ProposalModel& model : {kBuiltInProposals, train_proposals(training)}) {
    int found = 0;
    for (int i = 0; i < 10; ++i) {
      const BoxedImage unseen = boxed_image(200, 150, 1, random);
      found += hits_any(unseen.objects[0], propose_objects(unseen.image, model, 10));
    }
    CHECK(found >= 8);
  }
  CHECK(propose_objects(FloatImage(5, 5), kBuiltInProposals).empty());
  CHECK_THROWS_AS(train_proposals({}), Error);
}

TEST_CASE("Clusters are chains of the densest regions that are no near-duplicates") {
  const std::vector<Region> proposals{{0, 0, 40, 40}, {0, 0, 10, 10},  {16, 0, 26, 10},
                                      {8, 0, 18, 10}, {26, 0, 36, 10}, {90, 90, 99, 99}};
  const std::vector<Pixel> keypoints{{1, 1}, {2, 2}, {3, 3}, {20, 5}, {21, 5}, {12, 5}, {30, 5}};
  CHECK(densest(proposals, keypoints).size() == 5);
  CHECK(corners(densest(proposals, keypoints, 1).at(0)) == corners(proposals[1]));

  const auto clusters = object_clusters(proposals, keypoints);
  REQUIRE(clusters.size() == 2);
  CHECK(clusters[0].regions.size() == 3);
  CHECK(corners(clusters[1].regions.at(0)) == corners(proposals[4]));  // It only touches them.
}

TEST_CASE("Registration finds the shift, the zoom and the common view") {
  Random random(2);
  Features reference{100, 100, {}, test::random_descriptors(100, random)};
  Features query{300, 100, {}, test::random_descriptors(30, random)};
  query.pixels.resize(30);  // Features that the reference lacks.
  for (int i = 0; i < 100; ++i) {
    reference.pixels.push_back({i, 99 - i});
    query.pixels.push_back({2 * i + 40, 99 - i});
    query.descriptors.push_back(test::flipped(reference.descriptors[i], 20, random));
  }
  const Registration found = register_images(query, reference).value();
  CHECK(corners(found.in_reference) == std::array{10, 10, 90, 90});
  CHECK(corners(found.to_query({20, 20, 30, 30})) == std::array{80, 20, 100, 30});
  CHECK(found.visible({100, 50}, CommonView::box));
  CHECK_FALSE(found.visible({100, 5}, CommonView::box));
  CHECK(found.visible({100, 5}, CommonView::horizontal));
  CHECK_FALSE(found.visible({50, 50}, CommonView::horizontal));
  CHECK(found.visible({50, 5}, CommonView::none));
  CHECK_FALSE(register_images(query, Features{}).has_value());
}

TEST_CASE("A patch of new features is flagged; a lone one, or other light everywhere, is not") {
  const auto flagged = [](int usual_bits) {
    std::vector<JudgedFeature> features;
    for (int y = 0; y < 200; y += 2) {
      for (int x = 0; x < 200; x += 2) {
        const bool is_new = Region{40, 40, 80, 80}.contains({x, y}) || (x == 160 && y == 160);
        features.push_back({{x, y}, 0.8F, is_new ? 70 : usual_bits});
      }
    }
    const Image mask = flag_new_areas(features, 200, 200);
    return std::array<int, 2>{mask.view().row(15)[15], mask.view().row(40)[40]};
  };
  CHECK(flagged(10)[0] == Approx(0.8 * 255).margin(1));
  CHECK(flagged(10)[1] == 0);
  CHECK(flagged(60) == std::array{0, 0});

  const Image speckled{5, 3, PixelFormat::grey8, {1, 2, 3, 0, 9, 4, 5, 6, 9, 0, 7, 8, 9, 0, 0}};
  CHECK(without_specks(speckled).bytes == Bytes{1, 2, 3, 0, 0, 4, 5, 6, 0, 0, 7, 8, 9, 0, 0});
}

TEST_CASE("A place is recognised after a turn and in dimmer light, and no other place is") {
  Random random(3);
  const FloatImage site = boxed_image(640, 240, 80, random).image;
  const Image day = grey_image(site), dusk = grey_image(site, 0.4F);
  const Bytes signature = place_signature({day.bytes.data(), 512, 192, 640, PixelFormat::grey8});
  const SoughtPlace turned({dusk.view().row(21) + 101, 512, 192, 640, PixelFormat::grey8});
  CHECK(turned.likeness(signature) > 0.3F);
  for (int i = 0; i < 5; ++i) {
    const Image other = grey_image(boxed_image(512, 192, 50, random).image);
    CHECK(turned.likeness(place_signature(other.view())) < 0.1F);
  }
  const Image blank = grey_image(FloatImage(64, 64));
  CHECK(turned.likeness(place_signature(blank.view())) == 0);
  CHECK(SoughtPlace(blank.view()).likeness(signature) == 0);
  CHECK_THROWS_AS(turned.likeness({signature.data(), signature.size() - 1}), Error);
}

}  // namespace
}  // namespace changedet::words
