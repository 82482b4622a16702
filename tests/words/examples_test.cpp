// From descriptors to classifiers: the vocabulary, mining, the codec, SVMs and Platt scaling.
#include <set>
#include <tuple>

#include "changedet/vision/place_classifiers.hpp"
#include "support/catch.hpp"
#include "words/descriptors.hpp"

namespace changedet::words {
namespace {

using test::flipped;
using test::random_descriptors;

std::vector<Descriptor> around(const Descriptor& centre, std::size_t count, int bits, Random& r) {
  std::vector<Descriptor> near(count);
  for (Descriptor& one : near) one = flipped(centre, bits, r);
  return near;
}

BagOfWords random_bag(std::size_t words, std::size_t vocabulary_size, Random& random) {
  const auto below = [&](std::size_t bound) { return static_cast<int>(random.below(bound)); };
  BagOfWords bag{200 + below(1400), 200 + below(1000), vocabulary_size, {}, {}};
  for (std::size_t i = 0; i < words; ++i) {
    bag.words.push_back({WordId(below(vocabulary_size)), {below(bag.width), below(bag.height)}});
  }
  bag.classifiers.resize(8);
  for (auto& [cluster, changes] : bag.classifiers) {
    for (int i = 0; i < 4; ++i) {
      const int x = below(bag.width - 128), y = below(bag.height - 128);
      cluster.regions.push_back({x, y, x + 1 + below(128), y + 1 + below(128)});
    }
    while (changes.size() < kExamplesPerClass) changes.push_back(below(vocabulary_size));
  }
  bag.classifiers.back().cluster = background_cluster(bag.width, bag.height);
  return bag;
}

auto contents(const BagOfWords& bag) {
  std::multiset<std::tuple<WordId, int, int>> words;
  for (const auto& [id, pixel] : bag.words) words.emplace(id, pixel.x, pixel.y);
  std::vector<int> rest{bag.width, bag.height, static_cast<int>(bag.vocabulary_size)};
  for (const auto& [cluster, changes] : bag.classifiers) {
    for (const auto& [left, top, right, bottom] : cluster.regions) {
      rest.insert(rest.end(), {left, top, right, bottom});
    }
    rest.insert(rest.end(), changes.begin(), changes.end());
  }
  return std::pair(words, rest);
}

TEST_CASE("A vocabulary grows until it is full, and then gives the nearest word") {
  Random random(1);
  const auto features = random_descriptors(5000, random);
  Vocabulary vocabulary({}, features.size());
  for (const Descriptor& feature : features) vocabulary.learn(feature, 8);
  REQUIRE(std::equal(features.begin(), features.end(), vocabulary.exemplars().begin()));

  int exact = 0, near = 0;
  for (WordId word = 0; word < 500; ++word) {
    exact += vocabulary.learn(features[word], 0) == word;
    near += vocabulary.learn(flipped(features[word], 20, random), 0) == word;
  }
  CHECK(exact == 500);
  CHECK(near >= 475);
  CHECK(vocabulary.exemplars().size() == features.size());

  Vocabulary roomy({features[0]});
  CHECK(roomy.learn(flipped(features[0], 8, random), 8) == 0);
  CHECK(roomy.learn(flipped(features[0], 9, random), 8) == 1);
}

TEST_CASE("Mining follows its strategy and leaves out the words near a known one") {
  Random random(2);
  const auto known = random_descriptors(1, random);
  std::vector<Descriptor> vocabulary(100);  // Word i lies i bits from the known feature.
  for (int i = 0; i < 100; ++i) vocabulary[i] = flipped(known[0], i, random);
  const auto mine = [&](const MiningRule& rule) {
    const auto mined = mine_changes(known, vocabulary, rule, random);
    return std::multiset<WordId>(mined.begin(), mined.end());
  };
  CHECK(mine({Mining::nearest, 10, 3}) == std::multiset<WordId>{10, 11, 12});
  CHECK(mine({Mining::farthest, 10, 3}) == std::multiset<WordId>{97, 98, 99});
  CHECK(mine({Mining::uniform, 96, 200}) == std::multiset<WordId>{96, 97, 98, 99});
  const auto spread = mine({Mining::uniform, 10, 20});
  CHECK(spread.size() == 20);
  CHECK(*spread.begin() < 20);
  CHECK(*spread.rbegin() > 90);
}

TEST_CASE("The codec returns every word, within a tenth of Eq. 2") {
  Random random(3);
  for (const std::size_t size : {std::size_t{4097}, std::size_t{40'000}, kMostWords}) {
    const BagOfWords bag = random_bag(kFeaturesPerImage, size, random);
    const Bytes code = encode_bag(bag);
    CHECK((contents(decode_bag(code)) == contents(bag)));
    CHECK(encode_bag(decode_bag(code)) == code);
    CHECK(8.0 * code.size() == Approx(space_cost_bits(bag)).epsilon(0.1));
  }
  const BagOfWords small{32,
                         32,
                         1024,
                         {{1, {0, 0}}, {2, {9, 9}}},
                         {{{{Region{0, 0, 4, 4}}}, {7}}, {background_cluster(32, 32), {}}}};
  CHECK(space_cost_bits(small) == Approx((10 + 4) + 10 + (10 + 10)));
}

TEST_CASE("A damaged code is refused, or holds only words of its image and vocabulary") {
  Random random(4);
  const Bytes code = encode_bag(random_bag(50, 3000, random));
  CHECK_THROWS_AS(decode_bag({code.data(), code.size() - 1}), Error);
  int refused = 0, strays = 0;
  for (int trial = 0; trial < 400; ++trial) {
    Bytes damaged = code;
    damaged[random.below(200)] ^= 1 << random.below(8);
    try {
      const BagOfWords bag = decode_bag(damaged);
      for (const auto& [id, pixel] : bag.words) {
        strays += id >= bag.vocabulary_size || !Region{0, 0, bag.width, bag.height}.contains(pixel);
      }
    } catch (const Error& error) {
      refused += error.code() == ErrorCode::damaged_map;
    }
  }
  CHECK(refused > 0);
  CHECK(strays == 0);
  CHECK_THROWS_AS(encode_bag(random_bag(kFeaturesPerImage + 1, 3000, random)), Error);
}

TEST_CASE("Platt scaling recovers the sigmoid that drew the labels") {
  Random random(5);
  const Sigmoid truth{2, -1};
  std::vector<LabelledScore> samples(5000);
  for (auto& [score, positive, weight] : samples) {
    score = random.normal();
    positive = random.uniform() < truth(score);
  }
  CHECK(fit_platt(samples).slope == Approx(2).margin(0.15));
  CHECK(fit_platt(samples).offset == Approx(-1).margin(0.15));

  const std::vector<LabelledScore> separable{{-1, false}, {1, true}}, tied{{3, false}, {3, true}};
  CHECK(fit_platt(separable)(1) == Approx(2.0 / 3).margin(1e-3));
  CHECK(fit_platt(tied)(3) == Approx(0.5));
}

TEST_CASE("Each kernel decides as libsvm does on dense vectors") {
  Random random(6);
  const Descriptor centre = random_descriptors(1, random)[0];
  const auto known = around(centre, 40, 30, random);
  const auto changes = around(flipped(centre, 40, random), 50, 30, random);
  for (const auto kind : {WordClassifier::rbf, WordClassifier::linear, WordClassifier::polynomial,
                          WordClassifier::sigmoid}) {
    const ChangeClassifier ours(known, changes, kind);
    const test::DenseSvm theirs(known, changes, kind, true);
    for (const Descriptor& query :
         {flipped(known[0], 10, random), flipped(changes[0], 10, random)}) {
      CHECK(ours.decision(query) == Approx(theirs.decision(query)).margin(0.01));
      CHECK(ours.probability(query) == Approx(theirs.probability(query)).margin(0.05));
    }
  }
}

TEST_CASE("The nearest neighbour's probability is a Gaussian of its distance") {
  Random random(7);
  const auto known = random_descriptors(10, random);
  // The SVM falls back on it when nothing could be mined.
  for (const auto kind : {WordClassifier::nearest_neighbour, WordClassifier::rbf}) {
    const ChangeClassifier classifier(known, {}, kind);
    CHECK(classifier.probability(known[3]) == 0);
    CHECK(classifier.probability(flipped(known[3], 64, random)) == Approx(1 - std::exp(-1)));
  }
}

TEST_CASE("An object's classifier vouches only for features within the margin of its region") {
  Random random(8);
  Features place{1000, 100, {}, random_descriptors(kFeaturesPerImage, random)};
  for (int i = 0; i < 2000; ++i) place.pixels.push_back({i / 2, 50});
  Vocabulary vocabulary(random_descriptors(1000, random));
  const BagOfWords bag = compress_place(place, {{{Region{0, 0, 20, 100}}}}, vocabulary, {});
  const auto exemplar = [&](WordId word) { return vocabulary.exemplars()[word]; };
  WordsOptions one_classifier;
  one_classifier.objects = false;
  const PlaceClassifiers objects(bag, exemplar, {}), image(bag, exemplar, one_classifier);

  // The query is shifted by 300, so the region with its margin ends at 420.
  const Registration shift{{300, 0, 1000, 100}, {0, 0, 700, 100}};
  double inside = 0, outside = 0, without_objects = 0;
  for (std::size_t i = 0; i < 40; ++i) {
    const Features query{1000, 100, {{419, 50}, {420, 50}}, {2, place.descriptors[i]}};
    inside += objects.change_probability(query, 0, shift) / 40;
    outside += objects.change_probability(query, 1, shift) / 40;
    without_objects += image.change_probability(query, 0, shift) / 40;
  }
  CHECK(inside < outside);
  CHECK(outside == without_objects);
}

}  // namespace
}  // namespace changedet::words
