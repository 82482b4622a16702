#include <algorithm>
#include <vector>

#include "model/lidar_training.hpp"
#include "support/catch.hpp"

using namespace changedet;

namespace {

/// A row of metre-long things of three classes, which differ in height or in flatness.
TrainingSet row_of_things(std::uint64_t seed, std::size_t pairs, double noise) {
  Random random(seed);
  std::vector<Vec3d> centres;
  std::vector<FeatureVector> features;
  std::vector<std::uint32_t> labels;
  for (std::uint32_t i = 0; i < 3000; ++i) {
    const std::uint32_t thing = i / 5, kind = thing % 3;
    FeatureVector voxel{};
    voxel[feature::height] = static_cast<float>((kind == 1) + noise * random.normal());
    voxel[feature::fine_planar] = static_cast<float>((kind == 2) + noise * random.normal());
    centres.push_back({0.2 * i, 0, 0});
    features.push_back(voxel);
    labels.push_back(thing << 16 | std::array{10U, 30U, 70U}[kind]);
  }
  TrainingSet set;
  set.add_scan(centres, features, labels, pairs, random);
  return set;
}

float similarity_of(const LidarModel& model, const FeatureVector& x, const FeatureVector& y) {
  float value = 0;
  model.similarity({&x, 1}, {&y, 1}, {&value, 1});
  return value;
}

ErrorCode refusal_of(ByteView bytes) {
  try {
    LidarModel::decode(bytes);
  } catch (const Error& error) {
    return error.code();
  }
  return {};
}

}  // namespace

TEST_CASE("A voxel takes the label of most of its points, or none") {
  CHECK(voxel_labels({7, 8, 8, 5, 6, 9, 1, 2, 3}, {0, 0, 0, 1, 1, -1, 3, 3, 3}, 4) ==
        std::vector<std::uint32_t>{8, 0, 0, 0});
}

TEST_CASE("Training tells classes apart, and its confidence is a probability") {
  const TrainingSet training = row_of_things(1, 600, 0.25), held_out = row_of_things(2, 4000, 0.25);
  CHECK(std::count_if(training.pairs.begin(), training.pairs.end(),
                      [](const auto& pair) { return pair.alike; }) == 300);
  const LidarModel model = train_lidar_model(training).model;
  const double accuracy = pair_accuracy(model, held_out);
  CHECK(accuracy > 0.88);
  double expected = 0;
  for (const auto& [x, y, alike] : held_out.pairs) {
    expected += (1 + std::abs(similarity_of(model, x, y))) / 2 / 4000;
  }
  CHECK(expected == Approx(accuracy).margin(0.04));

  // Two class means are 1 apart, which is four times the noise.
  FeatureVector low = without_colour(without_intensity({})), high = low;
  high[feature::height] = 1;
  CHECK(std::sqrt(squared_distance(model.embed(low), model.embed(high))) == Approx(4).epsilon(0.1));
}

TEST_CASE("Too few labelled pairs are refused") {
  CHECK_THROWS_WITH(train_lidar_model(row_of_things(1, 20, 0.1)),
                    Catch::Matchers::EndsWith("around them"));
}

TEST_CASE("A batch of similarities equals its pairs, each taken alone and either way round") {
  const LidarModel model = LidarModel::built_in();
  Random random(3);
  std::vector<FeatureVector> voxels(150);
  for (FeatureVector& voxel : voxels) {
    for (float& value : voxel) value = static_cast<float>(random.uniform());
  }
  std::vector<float> batch(voxels.size());
  model.similarity({voxels.data(), 1}, voxels, batch);
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    REQUIRE(batch[i] == Approx(similarity_of(model, voxels[i], voxels[0])).margin(1e-4));
  }
}

TEST_CASE("A model survives its encoding, and no damage to it goes unnoticed") {
  const Bytes whole = LidarModel::built_in().encode();
  CHECK((LidarModel::decode(whole).encode() == whole));
  for (std::size_t at = 0; at < whole.size(); at += 1 + at / 20) {
    Bytes flipped = whole;
    flipped[at] ^= 0x40;
    REQUIRE(refusal_of(flipped) ==
            (at / 4 == 2 ? ErrorCode::newer_format : ErrorCode::damaged_map));
    REQUIRE(refusal_of({whole.data(), at}) == ErrorCode::damaged_map);
  }
  Bytes longer = whole;
  longer.push_back(0);
  CHECK(refusal_of(longer) == ErrorCode::damaged_map);
}

TEST_CASE("The headers' scorer is the built-in model's, and a model keeps its own") {
  const LidarModel model = LidarModel::built_in();
  Random random(4);
  for (int trial = 0; trial < 50; ++trial) {
    Cues cues = model.scorer().typical;
    for (std::size_t i = 1; i < cues.size(); ++i)
      cues[i] += 0.3F * static_cast<float>(random.normal());
    cues[cue::bias] = 1;
    REQUIRE(kDefaultScorerWeights.confidence(cues) ==
            Approx(model.scorer().confidence(cues)).margin(0.01));
  }
  CHECK(LidarModel::decode(model.with_scorer({}).encode()).scorer().confidence({}) == 0.5F);
}
