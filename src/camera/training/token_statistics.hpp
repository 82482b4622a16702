// What fitting either encoder takes: samples of tokens, their moments, and a vocabulary.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>
#include <vector>

#include "camera/models/vector_kernels.hpp"
#include "camera/training/encoder_fitting.hpp"

namespace changedet::camera {

using Token = std::vector<float>;

// Patches for one estimate: 100 for each number of a token.
inline constexpr double kMostSamples = 40'000;

/// The mean of the outer products of weighted vectors.
class SecondMoments {
 public:
  explicit SecondMoments(int size) : sums_(size, size, 0.0F), batch_(size, kBatch) {}

  void add(const Token& vector, float weight = 1) {
    const float root = std::sqrt(weight);
    for (int i = 0; i < batch_.width; ++i) batch_.at(i, held_) = root * vector[i];
    ++count_;
    if (++held_ == kBatch) flush();
  }

  cv::Mat1d mean() {
    flush();
    return cv::Mat1d(sums_) / std::max(count_, 1.0);
  }

 private:
  static constexpr int kBatch = 16;

  void flush() {
    std::vector<float> column(held_);
    for (int i = 0; i < batch_.width; ++i) {
      for (int k = 0; k < held_; ++k) column[k] = batch_.at(i, k);
      VectorKernels::correlate(batch_.row(0), batch_.width, column,
                               {sums_[i], static_cast<std::size_t>(batch_.width)});
    }
    held_ = 0;
  }

  cv::Mat1f sums_;
  FloatImage batch_;
  int held_ = 0;
  double count_ = 0;
};

inline int token_size(const TrainingSet& set) { return set.photos[0].tokens.matrix.height; }

/// The chance of each patch of `count` photos to be among the samples.
inline double sampling_rate(const TrainingSet& set, std::size_t count) {
  return kMostSamples / static_cast<double>(count) / set.photos[0].tokens.grid.size();
}

inline Token token_at(const learned::Tokens& tokens, int patch) {
  Token token(tokens.matrix.height);
  for (int i = 0; i < tokens.matrix.height; ++i) token[i] = tokens.matrix.at(patch, i);
  return token;
}

/// Mixes the rows by a random rotation, so that every word gets a like share of the variance.
inline cv::Mat1d turned_at_random(const cv::Mat1d& axes) {
  cv::Mat1d values, turn, symmetric(axes.rows, axes.rows);
  cv::RNG(1).fill(symmetric, cv::RNG::NORMAL, 0, 1);
  cv::eigen(symmetric + symmetric.t(), values, turn);
  return turn * axes;
}

/// `weights` apply to a token less `centre`.
inline void set_axis(FloatImage& axes, int axis, const double* weights, double offset,
                     const Token& centre) {
  std::copy_n(weights, centre.size(), axes.row(axis));
  axes.row(axis)[centre.size()] =
      static_cast<float>(offset - std::inner_product(centre.begin(), centre.end(), weights, 0.0));
}

/// By k-means, on `vectors_of(tokens)`, which has `dimensions` channels.
template <class VectorsOf>
FloatImage fit_vocabulary(const TrainingSet& set, const VectorsOf& vectors_of, int dimensions,
                          int dimensions_in_word, Random& random) {
  using learned::kVocabularySize;
  constexpr int kSamples = 80 * kVocabularySize, kRounds = 10;
  const int from_each = kSamples / static_cast<int>(set.photos.size()) + 1;
  cv::Mat1f samples(from_each * static_cast<int>(set.photos.size()), dimensions);
  float* out = samples[0];
  for (const TrainingPhoto& photo : set.photos) {
    const Channels vectors = vectors_of(photo.tokens);
    for (int i = 0; i < from_each; ++i) {
      const std::size_t patch = random.below(vectors[0].size());
      for (const FloatImage& channel : vectors) *out++ = channel.values[patch];
    }
  }
  FloatImage vocabulary(kVocabularySize, dimensions);
  cv::setRNGSeed(1);
  for (int first = 0; first < dimensions; first += dimensions_in_word) {
    cv::Mat labels, centres;
    cv::kmeans(samples.colRange(first, first + dimensions_in_word).clone(), kVocabularySize, labels,
               {cv::TermCriteria::COUNT, kRounds, 0}, 1, cv::KMEANS_PP_CENTERS, centres);
    cv::transpose(centres, cv::Mat1f(dimensions_in_word, kVocabularySize, vocabulary.row(first)));
  }
  return vocabulary;
}

}  // namespace changedet::camera
