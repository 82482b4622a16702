// Turns a photo's tokens into the few numbers that the learned model compares, and those into
// words.
//
// A patch keeps a unit vector, along axes on which places differ much and seasons little, and a
// thing score: the log odds that it shows a thing that could be carried or driven away.
// Both are fitted to labels. Beside them it keeps a general vector, which is not: the token's
// principal components, without those that tell its position.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "changedet/vision/align/correspondences.hpp"
#include "changedet/vision/cells/kernels.hpp"
#include "changedet/vision/learned/patches.hpp"
#include "changedet/vision/words/bit_stream.hpp"

namespace changedet::learned {

inline constexpr int kDimensions = 32, kGeneralDimensions = 80;
inline constexpr float kSurestThing = 8;  ///< Thing scores are clipped to this, either way.

/// Product quantisation (Jegou et al. 2011): a vector is cut into parts, and each part is a word.
inline constexpr int kDimensionsInWord = 8, kDimensionsInGeneralWord = 16, kVocabularySize = 256;

struct Encoder {
  /// A row for each dimension: a token's weights, then an offset. The thing score has one more.
  FloatImage axes;
  /// A row for each dimension, and a column for each word of the part that it belongs to.
  FloatImage vocabulary;
};

struct Description {
  Channels vectors;
  FloatImage thing;
  Channels general{};  ///< Empty if the weights or the stored visit have no general words.

  PatchGrid grid() const { return {thing.width, thing.height}; }
};

template <class Kernels>
Channels project(const Tokens& tokens, const FloatImage& axes) {
  FloatImage products(tokens.matrix.width, axes.height);
  Kernels::multiply(axes, tokens.matrix, products);
  Channels channels;
  for (int axis = 0; axis < axes.height; ++axis) {
    FloatImage& channel = channels.emplace_back(tokens.grid.columns, tokens.grid.rows,
                                                axes.at(tokens.matrix.height, axis));
    for (std::size_t i = 0; i < channel.size(); ++i) channel.values[i] += products.row(axis)[i];
  }
  return channels;
}

/// `general_axes` may be empty.
template <class Kernels>
Description describe(const Tokens& tokens, const FloatImage& axes,
                     const FloatImage& general_axes = {}) {
  Channels vectors = project<Kernels>(tokens, axes);
  const auto clipped = [](float score) { return std::clamp(score, -kSurestThing, kSurestThing); };
  FloatImage thing = combine(clipped, vectors.back());
  vectors.pop_back();
  return {unit_vectors(std::move(vectors)), std::move(thing),
          unit_vectors(project<Kernels>(tokens, general_axes))};
}

/// Photos of nearly one shape can differ by a row or a column of patches.
inline Description on_grid(const Description& description, const PatchGrid& grid) {
  const auto resized = [&](const FloatImage& image) {
    return resample(image, grid.columns, grid.rows);
  };
  return {unit_vectors(for_each_channel(description.vectors, resized)), resized(description.thing),
          unit_vectors(for_each_channel(description.general, resized))};
}

/// From the patches to the left and above. General words code only what this leaves, which
/// makes five bytes go farther (differential pulse-code modulation).
inline float predicted(const FloatImage& channel, std::size_t patch) {
  constexpr float kShare = 0.45F;
  const auto width = static_cast<std::size_t>(channel.width);
  return kShare * ((patch % width > 0 ? channel.values[patch - 1] : 0) +
                   (patch >= width ? channel.values[patch - width] : 0));
}

namespace detail {

inline constexpr int kGridSides = 512, kMostPatches = 5000, kThingLevels = 16;
inline constexpr float kThingStep = 2 * kSurestThing / (kThingLevels - 1);

/// Finds the word w that is nearest to a part v of a vector, by the least |w|^2 - 2 v.w.
template <class Kernels, int kPartSize>
class WordSearch {
 public:
  explicit WordSearch(const FloatImage& vocabulary)
      : vocabulary_(vocabulary), squared_lengths_(vocabulary.height / kPartSize) {
    for (int d = 0; d < vocabulary.height; ++d) {
      for (int word = 0; word < kVocabularySize; ++word) {
        squared_lengths_[d / kPartSize][word] += square(vocabulary.at(word, d));
      }
    }
  }

  /// For the part from dimension `first` on, whose values are `value(dimension)`.
  template <class Value>
  int nearest(const Value& value, int first) const {
    std::array<float, kPartSize> weights{};
    for (int i = 0; i < kPartSize; ++i) weights[i] = -2 * value(first + i);
    ForEachWord costs = squared_lengths_[first / kPartSize];
    Kernels::correlate(vocabulary_.row(first), vocabulary_.width, weights, costs);
    const float least = Kernels::lower(costs.data(), costs, costs[0]);
    // The last word stands in if no cost is a number.
    return static_cast<int>(std::find(costs.begin(), costs.end() - 1, least) - costs.begin());
  }

 private:
  using ForEachWord = std::array<float, kVocabularySize>;

  const FloatImage& vocabulary_;
  std::vector<ForEachWord> squared_lengths_;
};

/// The general vectors that words decode to. `word_for(patch, first dimension, decoded so far)`
/// gives each, so the encoder predicts from just what the decoder will have.
template <class WordFor>
Channels rebuild_general(const FloatImage& grid, const FloatImage& vocabulary,
                         const WordFor& word_for) {
  Channels decoded(kGeneralDimensions, grid);
  for (std::size_t patch = 0; patch < grid.size(); ++patch) {
    for (int first = 0; first < kGeneralDimensions; first += kDimensionsInGeneralWord) {
      const int word = word_for(patch, first, decoded);
      for (int d = first; d < first + kDimensionsInGeneralWord; ++d) {
        decoded[d].values[patch] = predicted(decoded[d], patch) + vocabulary.at(word, d);
      }
    }
  }
  return decoded;
}

template <class Kernels>
void put_general_words(const Channels& general, const FloatImage& vocabulary,
                       words::BitWriter& out) {
  const WordSearch<Kernels, kDimensionsInGeneralWord> search(vocabulary);
  rebuild_general(general[0], vocabulary,
                  [&](std::size_t patch, int first, const Channels& decoded) {
                    const auto rest = [&](int d) {
                      return general[d].values[patch] - predicted(decoded[d], patch);
                    };
                    const int word = search.nearest(rest, first);
                    out.put(word, kVocabularySize);
                    return word;
                  });
}

}  // namespace detail

/// 36 bits a patch, and then 40 of general words if it has those. This is Tanaka's code with no
/// bits for a word's position, which its order gives.
template <class Kernels = cells::PlainKernels>
Bytes encode_words(const Description& description, const FloatImage& vocabulary,
                   const FloatImage& general_vocabulary = {}) {
  using namespace detail;
  const WordSearch<Kernels, kDimensionsInWord> search(vocabulary);
  words::BitWriter out;
  out.put(description.thing.width, kGridSides);
  out.put(description.thing.height, kGridSides);
  for (std::size_t patch = 0; patch < description.thing.size(); ++patch) {
    const auto value = [&](int d) { return description.vectors[d].values[patch]; };
    for (int first = 0; first < kDimensions; first += kDimensionsInWord) {
      out.put(search.nearest(value, first), kVocabularySize);
    }
    out.put(std::lround((description.thing.values[patch] + kSurestThing) / kThingStep),
            kThingLevels);
  }
  if (!description.general.empty())
    put_general_words<Kernels>(description.general, general_vocabulary, out);
  return out.take();
}

/// Damaged bytes throw `damaged_map`.
inline Description decode_words(ByteView code, const FloatImage& vocabulary,
                                const FloatImage& general_vocabulary = {}) {
  using namespace detail;
  words::BitReader in(code, "words of a camera place");
  const PatchGrid grid{in.get(kGridSides), in.get(kGridSides)};
  in.require(grid.size() > 0 && grid.size() <= kMostPatches);
  FloatImage thing(grid.columns, grid.rows);
  Channels vectors(kDimensions, thing), general;
  for (std::size_t patch = 0; patch < thing.size(); ++patch) {
    for (int first = 0; first < kDimensions; first += kDimensionsInWord) {
      const int word = in.get(kVocabularySize);
      for (int d = first; d < first + kDimensionsInWord; ++d) {
        vectors[d].values[patch] = vocabulary.at(word, d);
      }
    }
    thing.values[patch] = static_cast<float>(in.get(kThingLevels)) * kThingStep - kSurestThing;
  }
  if (!in.done() && general_vocabulary.size() > 0) {
    general = rebuild_general(thing, general_vocabulary,
                              [&](auto&&...) { return in.get(kVocabularySize); });
  }
  in.require(in.done());
  return {unit_vectors(std::move(vectors)), std::move(thing), unit_vectors(std::move(general))};
}

}  // namespace changedet::learned
