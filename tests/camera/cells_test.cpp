// The cells model's header modules, each against an answer worked out another way.
#include "camera/models/vector_kernels.hpp"
#include "camera/mural.hpp"
#include "changedet/vision/cells/appearance.hpp"
#include "changedet/vision/cells/kernels.hpp"
#include "changedet/vision/cells/refinement.hpp"
#include "changedet/vision/cells/training/fitting.hpp"
#include "changedet/vision/image/components.hpp"
#include "changedet/vision/ranking.hpp"
#include "support/catch.hpp"

namespace changedet::cells {
namespace {

using camera::VectorKernels;

FloatImage noise(int width, int height, std::uint64_t seed) {
  Random random(seed);
  FloatImage plane(width, height);
  for (float& value : plane.values) value = static_cast<float>(random.normal());
  return plane;
}

Appearance appearance_of(const Image& image) {
  return make_appearance<GradientDescriptor<VectorKernels>, VectorKernels>(
      make_thumbnail(image.view()));
}

}  // namespace

TEST_CASE("suppression ranks one feature of each group first, and isolated ones last") {
  const std::vector<GroupedFeature> features{
      {0, 0, 0.8F, 7}, {1, 0, 0.9F, 7}, {2, 0, 0.3F, 4}, {3, 0, 1, kIsolated}};
  std::vector<float> order, scores;
  for (const RankedFeature& feature : rank_features(features)) {
    order.push_back(feature.x);
    scores.push_back(feature.score);
  }
  CHECK(order == std::vector<float>{1, 2, 0, 3});
  CHECK_THAT(scores, Catch::Matchers::Approx(std::vector<float>{1.1F, 1.7F, 2.2F, 3}));
  CHECK(rank_features(features, false)[0].x == 3);
}

TEST_CASE("components join at corners, and not around the end of a row") {
  const std::vector<int> mask{1, 0, 1, 0, 0, 1,  //
                              0, 1, 0, 0, 0, 1,  //
                              0, 0, 0, 0, 0, 1,  //
                              1, 0, 0, 0, 1, 0};
  CHECK(mask_components(mask, 6) ==
        std::vector<std::vector<std::uint32_t>>{{0, 2, 7}, {5, 11, 17, 22}, {18}});
}

TEST_CASE("the vector kernels compute what the plain ones do") {
  const int count = GENERATE(1, 7, 16, 43, 64, 67, 91);
  const FloatImage values = noise(100, 5, 1), weights = noise(5, 1, 2);
  FloatImage plain = noise(count, 1, 3), vector = plain;
  PlainKernels::correlate(values.row(0), 100, weights.values, plain.values);
  VectorKernels::correlate(values.row(0), 100, weights.values, vector.values);
  CHECK(PlainKernels::lower(values.row(1), plain.values, 9) ==
        VectorKernels::lower(values.row(1), vector.values, 9));
  CHECK_THAT(vector.values, Catch::Matchers::Approx(plain.values).margin(1e-5));
}

TEST_CASE("both kinds of kernel multiply matrices of any size") {
  const int columns = GENERATE(3, 32, 45), rows = GENERATE(1, 6);
  const FloatImage left = noise(6, rows, 1), right = noise(columns, 5, 2);
  FloatImage expected(columns, rows), plain(columns, rows, 9), vector = plain;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      for (int k = 0; k < right.height; ++k) expected.at(x, y) += left.at(k, y) * right.at(x, k);
    }
  }
  PlainKernels::multiply(left, right, plain);
  VectorKernels::multiply(left, right, vector);
  CHECK_THAT(plain.values, Catch::Matchers::Approx(expected.values).margin(1e-5));
  CHECK_THAT(vector.values, Catch::Matchers::Approx(expected.values).margin(1e-5));
}

TEST_CASE("rarity is the distance to the nearest sample that is not close by") {
  const FloatImage cells = noise(30, 24, 4), samples = pool<2>(cells);
  FloatImage expected(samples.width, samples.height, 100);
  for (int i = 0; i < 15 * 12; ++i) {
    for (int j = 0; j < 15 * 12; ++j) {
      if (std::abs(i % 15 - j % 15) <= 4 && std::abs(i / 15 - j / 15) <= 6) continue;
      const float distance = std::abs(samples.values[i] - samples.values[j]);
      expected.values[i] = std::min(expected.values[i], std::log(distance + 0.1F));
    }
  }
  CHECK_THAT(rarity<PlainKernels>({cells}, 0).values,
             Catch::Matchers::Approx(resample(expected, cells).values).margin(0.01));
}

TEST_CASE("a shift is found to a cell, and then to a fraction of a pixel") {
  const int shift = GENERATE(-70, 2);
  const Appearance place = appearance_of(test::mural(3)),
                   photo = appearance_of(test::mural(3, shift));
  const ImageAlignment rough = align<VectorKernels>(photo.outline, place.outline);
  const Vec3f centre{0.5F, 0.5F, 0};
  CHECK((rough.photo_from_place * centre - centre).x * 384 == Approx(-shift).margin(3));
  CHECK(rough.likeness > 4);
  const Homography fine =
      refine_alignment<VectorKernels>(photo.colour[0], place.colour[0], rough.photo_from_place);
  CHECK((fine * centre - centre).x * 384 == Approx(-shift).margin(0.2));
  CHECK((fine * centre - centre).y * 192 == Approx(0).margin(0.2));
}

TEST_CASE("a zoom is found") {
  const Appearance place = appearance_of(test::mural(3));
  const Channels closer = for_each_channel(place.colour, [](const FloatImage& plane) {
    return resample(plane, plane, {1 / 1.19F, 1 / 1.19F, 0.1F, 0.1F});
  });
  const Channels layout = GradientDescriptor<VectorKernels>::describe(closer).layout;
  const Boxf found =
      align<VectorKernels>(make_outline<VectorKernels>(layout), place.outline).photo_from_place *
      Boxf{{0, 0, 0}, {1, 1, 0}};
  CHECK(found.size().x == Approx(1.19).margin(0.01));
  CHECK(found.min.x == Approx(-0.119).margin(0.01));
}

TEST_CASE("a network fitted to drawn examples gives true probabilities") {
  const auto truth = [](float a, float b) { return logistic(2 * std::abs(a) + b - 6); };
  Random random(5);
  std::vector<Example> examples;
  for (int image = 0; image < 30; ++image) {
    const FloatImage a = noise(4000, 1, 10 + image), b = noise(4000, 1, 50 + image);
    std::vector<Label> labels;
    for (const float probability : combine(truth, a, b).values) {
      labels.push_back(random.uniform() < probability ? Label::changed : Label::same);
    }
    draw_examples(stack({a, b}), labels, b, random, examples);
  }
  FitOptions options;
  options.units = 8;
  options.steps = 400;
  const FloatImage a = noise(500, 1, 98), b = noise(500, 1, 99);
  const FloatImage fitted =
      fit_network(examples, options).logits<PlainKernels>(stack({a, b}), 500, 1);
  const auto error = [&](float logit, float p, float q) {
    return std::abs(logistic(logit) - truth(p, q));
  };
  CHECK(mean(combine(error, fitted, a, b)) < 0.2F * mean(combine(truth, a, b)));
}

}  // namespace changedet::cells
