// Turns a photo's tokens into the few numbers that the learned model compares, and those into
// words.
//
// A patch keeps a unit vector, along axes on which places differ much and seasons little, and a
// thing score: the log odds that it shows a thing that could be carried or driven away.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "changedet/vision/learned/patches.hpp"
#include "changedet/vision/words/bit_stream.hpp"

namespace changedet::learned {

inline constexpr int kDimensions = 32;
inline constexpr float kSurestThing = 8;  ///< Thing scores are clipped to this, either way.

/// Product quantisation (Jegou et al. 2011): a vector is cut into parts, and each part is a word.
inline constexpr int kDimensionsInWord = 8, kVocabularySize = 256;

struct Encoder {
  /// A row for each dimension and one for the thing score: a token's weights, then an offset.
  FloatImage axes;
  /// A row for each dimension, and a column for each word of the part that it belongs to.
  FloatImage vocabulary;
};

struct Description {
  Channels vectors;
  FloatImage thing;

  PatchGrid grid() const { return {thing.width, thing.height}; }
};

inline Channels unit_vectors(Channels vectors) {
  const FloatImage lengths = square_root(squared_lengths(vectors));
  for (FloatImage& channel : vectors) {
    update([](float& value, float length) { value /= length + 1e-9F; }, channel, lengths);
  }
  return vectors;
}

template <class Kernels>
Description describe(const Tokens& tokens, const FloatImage& axes) {
  const auto token_size = static_cast<std::size_t>(tokens.matrix.height);
  const auto along = [&](int axis) {
    FloatImage values(tokens.grid.columns, tokens.grid.rows, axes.row(axis)[token_size]);
    Kernels::correlate(tokens.matrix.row(0), tokens.matrix.width, {axes.row(axis), token_size},
                       values.values);
    return values;
  };
  Channels vectors(kDimensions);
  for (int axis = 0; axis < kDimensions; ++axis) vectors[axis] = along(axis);
  const auto clipped = [](float score) { return std::clamp(score, -kSurestThing, kSurestThing); };
  return {unit_vectors(std::move(vectors)), combine(clipped, along(kDimensions))};
}

/// Photos of nearly one shape can differ by a row or a column of patches.
inline Description on_grid(const Description& description, const PatchGrid& grid) {
  const auto resized = [&](const FloatImage& image) {
    return resample(image, grid.columns, grid.rows);
  };
  return {unit_vectors(for_each_channel(description.vectors, resized)), resized(description.thing)};
}

namespace detail {

inline constexpr int kGridSides = 512, kMostPatches = 5000, kThingLevels = 16;
inline constexpr float kThingStep = 2 * kSurestThing / (kThingLevels - 1);

inline std::size_t nearest_word(const Channels& vectors, int first, std::size_t patch,
                                const FloatImage& vocabulary) {
  std::array<float, kVocabularySize> distances{};
  for (int d = first; d < first + kDimensionsInWord; ++d) {
    const float value = vectors[d].values[patch];
    const float* words = vocabulary.row(d);
    for (int word = 0; word < kVocabularySize; ++word)
      distances[word] += square(words[word] - value);
  }
  return std::min_element(distances.begin(), distances.end()) - distances.begin();
}

}  // namespace detail

/// 36 bits a patch. This is Tanaka's code with no bits for a word's position, which its order
/// gives.
inline Bytes encode_words(const Description& description, const FloatImage& vocabulary) {
  using namespace detail;
  words::BitWriter out;
  out.put(description.thing.width, kGridSides);
  out.put(description.thing.height, kGridSides);
  for (std::size_t patch = 0; patch < description.thing.size(); ++patch) {
    for (int first = 0; first < kDimensions; first += kDimensionsInWord) {
      out.put(nearest_word(description.vectors, first, patch, vocabulary), kVocabularySize);
    }
    out.put(std::lround((description.thing.values[patch] + kSurestThing) / kThingStep),
            kThingLevels);
  }
  return out.take();
}

/// Damaged bytes throw `damaged_map`.
inline Description decode_words(ByteView code, const FloatImage& vocabulary) {
  using namespace detail;
  words::BitReader in(code, "words of a camera place");
  const PatchGrid grid{in.get(kGridSides), in.get(kGridSides)};
  in.require(grid.size() > 0 && grid.size() <= kMostPatches);
  FloatImage thing(grid.columns, grid.rows);
  Channels vectors(kDimensions, thing);
  for (std::size_t patch = 0; patch < thing.size(); ++patch) {
    for (int first = 0; first < kDimensions; first += kDimensionsInWord) {
      const int word = in.get(kVocabularySize);
      for (int d = first; d < first + kDimensionsInWord; ++d) {
        vectors[d].values[patch] = vocabulary.at(word, d);
      }
    }
    thing.values[patch] = static_cast<float>(in.get(kThingLevels)) * kThingStep - kSurestThing;
  }
  in.require(in.done());
  return {unit_vectors(std::move(vectors)), std::move(thing)};
}

}  // namespace changedet::learned
