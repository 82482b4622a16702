#include "model/lidar_model.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <utility>

#include "changedet/core/random.hpp"
#include "kernels/kernels.hpp"

namespace changedet {
namespace {

constexpr std::array<char, 8> kModelMagic{'c', 'd', 'l', 'i', 'd', 'a', 'r', '\n'};
constexpr std::uint32_t kModelFormat = 2;
constexpr std::size_t kModelMaxBytes = 1 << 20;
constexpr std::size_t kPairSize = 2 * feature::count;

std::uint64_t model_checksum(ByteView bytes) {
  std::uint64_t sum = bytes.size();
  for (const std::uint8_t byte : bytes) sum = scramble(sum ^ byte);
  return sum;
}

/// Bounded as well as finite, so that no sum or product of a model's numbers overflows.
bool all_moderate(Span<const float> values) {
  return std::all_of(values.begin(), values.end(), [](float v) { return std::abs(v) < 1e8F; });
}

bool is_moderate(const Perceptron& perceptron) {
  return std::all_of(perceptron.hidden.begin(), perceptron.hidden.end(), all_moderate) &&
         all_moderate(perceptron.output) && all_moderate({&perceptron.output_bias, 1});
}

bool is_usable(const LidarModel::Subspace& subspace, const LidarModel::Classifier& classifier,
               const ScorerWeights& scorer) {
  const RbfSvm& svm = classifier.svm;
  return all_moderate(scorer.screen) && all_moderate(scorer.typical) &&
         is_moderate(scorer.for_scans) && is_moderate(scorer.for_clouds) &&
         all_moderate(subspace.mean) &&
         std::all_of(subspace.weights.begin(), subspace.weights.end(), all_moderate) &&
         all_moderate(classifier.mean) && all_moderate(classifier.scale) && svm.gamma > 0 &&
         all_moderate(std::array{svm.gamma, svm.bias}) && all_moderate(svm.support) &&
         all_moderate(svm.weights) && svm.dimension == kPairSize &&
         svm.support.size() == svm.weights.size() * kPairSize;
}

}  // namespace

LidarModel::LidarModel(const Subspace& subspace, Classifier classifier, const ScorerWeights& scorer)
    : subspace_(subspace), classifier_(std::move(classifier)), scorer_(scorer) {
  if (!is_usable(subspace_, classifier_, scorer_)) {
    throw Error(ErrorCode::invalid_argument, "the lidar model's numbers are out of range");
  }
}

LidarModel LidarModel::built_in() {
  static constexpr std::uint8_t kBytes[] = {
#include "built_in_model.inc"
  };
  return decode(kBytes);
}

LidarModel LidarModel::load(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(ErrorCode::bad_input, path.string() + ": cannot open the model");
  Bytes bytes(kModelMaxBytes + 1);
  file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  try {
    return decode(bytes);
  } catch (const Error& error) {
    throw Error(ErrorCode::bad_input, path.string() + ": " + error.what());
  }
}

LidarModel LidarModel::decode(ByteView bytes) {
  ByteReader reader(bytes, "lidar model");
  if (bytes.size() < kModelMagic.size() || reader.get<std::array<char, 8>>() != kModelMagic) {
    throw Error(ErrorCode::damaged_map, "not a lidar model from `changedet train`");
  }
  const auto format = reader.get<std::uint32_t>();
  if (format > kModelFormat) {
    throw Error(ErrorCode::newer_format, "the lidar model is from a newer changedet");
  }
  reader.require(format > 0 && bytes.size() <= kModelMaxBytes &&
                 reader.get<std::uint32_t>() == feature::count);
  const auto subspace = reader.get<Subspace>();
  Classifier classifier;
  classifier.mean = reader.get<FeatureVector>();
  classifier.scale = reader.get<FeatureVector>();
  classifier.svm = {kPairSize, reader.get<float>(), reader.get<float>(), reader.get_all<float>(),
                    reader.get_all<float>()};
  ScorerWeights scorer = kDefaultScorerWeights;
  if (format > 1) {
    reader.require(reader.get<std::uint32_t>() == cue::count);
    scorer = reader.get<ScorerWeights>();
  }
  const auto checksum = reader.get<std::uint64_t>();
  reader.require(reader.done() && is_usable(subspace, classifier, scorer) &&
                 checksum == model_checksum({bytes.data(), bytes.size() - sizeof checksum}));
  return {subspace, std::move(classifier), scorer};
}

Bytes LidarModel::encode() const {
  ByteWriter writer;
  writer.put(kModelMagic);
  writer.put(kModelFormat);
  writer.put<std::uint32_t>(feature::count);
  writer.put(subspace_);
  writer.put(classifier_.mean);
  writer.put(classifier_.scale);
  writer.put(classifier_.svm.gamma);
  writer.put(classifier_.svm.bias);
  writer.put_all(classifier_.svm.support);
  writer.put_all(classifier_.svm.weights);
  writer.put<std::uint32_t>(cue::count);
  writer.put(scorer_);
  writer.put(model_checksum(ByteWriter(writer).take()));
  return writer.take();
}

void LidarModel::similarity(Span<const FeatureVector> seeds, Span<const FeatureVector> others,
                            Span<float> out) const {
  constexpr std::size_t kBatch = 64;
  std::array<float, kBatch * kPairSize> pairs;
  for (std::size_t start = 0; start < others.size(); start += kBatch) {
    const Span<float> batch(&out[start], std::min(kBatch, others.size() - start));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto pair =
          classifier_.describe(seeds[std::min(start + i, seeds.size() - 1)], others[start + i]);
      std::copy(pair.begin(), pair.end(), &pairs[i * kPairSize]);
    }
    kernels::svm_decisions(classifier_.svm, pairs.data(), batch);
    for (float& value : batch) value = 2 * logistic(value) - 1;
  }
}

}  // namespace changedet
