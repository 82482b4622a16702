#include <array>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/novelty/kernel_change.hpp"
#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/novelty/mda.hpp"
#include "support/catch.hpp"

using namespace changedet;

namespace {

using Sample1 = std::array<float, 1>;
using Sample4 = std::array<float, 4>;

/// Two classes that differ by 1 along feature 1, where the noise is 0.1. Feature 0 is loud noise,
/// feature 2 is constant and feature 3 repeats feature 0.
struct TwoClasses {
  std::vector<Sample4> samples;
  std::vector<int> classes;

  TwoClasses() {
    Random random(1);
    for (int i = 0; i < 4000; ++i) {
      const auto loud = static_cast<float>(random.normal());
      classes.push_back(i % 10 == 0);
      samples.push_back(
          {loud, static_cast<float>(classes.back() + 0.1 * random.normal()), 7, loud});
    }
  }
};

}  // namespace

TEST_CASE("MDA finds the axis that parts the classes, at unit variance within them") {
  const TwoClasses data;
  const auto mda = fit_mda<1>(data.samples, data.classes, 1e-6);
  CHECK(std::abs(mda.weights[1][0]) == Approx(10).epsilon(0.05));
  CHECK(std::abs(mda.weights[0][0] + mda.weights[3][0]) < 0.1);
  // The rare class weighs as much as the common one, so the origin lies midway.
  CHECK(mda({0, 0.5F, 7, 0})[0] == Approx(0).margin(0.1));
}

TEST_CASE("PCA finds the loud axis instead") {
  const auto pca = fit_pca<1>(TwoClasses().samples);
  CHECK(std::abs(pca.weights[0][0]) == Approx(std::sqrt(0.5)).margin(0.01));
  CHECK(pca.weights[1][0] == Approx(0).margin(0.02));
}

TEST_CASE("MDA refuses one class, and labels that do not match") {
  const std::vector<Sample4> samples(3);
  CHECK_THROWS_AS(fit_mda<1>(samples, std::vector<int>{1, 1, 1}), Error);
  CHECK_THROWS_AS(fit_mda<1>(samples, std::vector<int>{1, 2}), Error);
}

TEST_CASE("Online novelty answers as Eq. 1 does while its memory lasts") {
  Random random(2);
  OnlineNovelty<Sample1> novelty(0.6F, 1000);
  std::vector<float> remembered;
  for (int t = 0; t < 300; ++t) {
    const auto x = static_cast<float>(random.uniform(0, 100));
    double familiarity = 0;
    for (const float seen : remembered) familiarity += std::exp(-square(x - seen) / 4);
    if (familiarity < 0.6) remembered.push_back(x);
    REQUIRE(novelty.observe({x}) == (familiarity < 0.6));
  }
  CHECK(novelty.memory().size() == remembered.size());
}

TEST_CASE("A full memory forgets what has gone longest unneeded") {
  OnlineNovelty<Sample1> novelty(0.5F, 3);
  for (const float x : {0.0F, 100.0F, 200.0F, 0.0F, 300.0F}) novelty.observe({x});
  CHECK(novelty.memory().size() == 3);
  CHECK(novelty.is_novel({100}));
  CHECK_FALSE(novelty.is_novel({0}));
  CHECK_FALSE(novelty.is_novel({200}));
}

TEST_CASE("Kernel change sums over the earlier voxels nearby, and no others") {
  const double east = 691000;
  const std::vector<std::array<double, 3>> positions{
      {NAN, 0, 0}, {east, 0, 0}, {east + 0.3, 0, 0}, {east + 0.5, 0, 0}};
  const KernelChange<Sample1> change(positions, {{1}, {1}, {3}, {1}}, 0.4);
  CHECK(change.familiarity(Vec3d{east, 0, 0}, {1}) == Approx(1 + std::exp(-1)));
  CHECK(change.familiarity(Vec3d{east, 5, 0}, {1}) == 0);
  CHECK(KernelChange<Sample1>(std::vector<Vec3f>{}, {}, 0.4).familiarity(Vec3f{}, {1}) == 0);
}
