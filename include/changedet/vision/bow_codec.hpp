// Stores a place's classifiers as their training examples, in bit-packed words (Tanaka, Eq. 1, 2).
//
//   w = <w_a, w_r>        C = sum over regions r, and words w of r, of log2 |V| + log2 |A_r|
//
// w_a numbers an exemplar of the vocabulary V, and w_r a pixel of the region, whose area is A_r.
// A word is stored once, with the first region that holds it. A mined word has no pixel.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "changedet/core/limits.hpp"
#include "changedet/vision/clusters.hpp"
#include "changedet/vision/mining.hpp"
#include "changedet/vision/words/bit_stream.hpp"

namespace changedet::words {

inline constexpr std::size_t kFeaturesPerImage = 2000;

struct Word {
  WordId appearance = 0;
  Pixel pixel;
};

/// One classifier. Its examples of no change are the words that lie in the cluster.
struct ClusterExamples {
  Cluster cluster;
  std::vector<WordId> changes;
};

struct BagOfWords {
  int width = 0, height = 0;
  std::size_t vocabulary_size = 0;  ///< Every word's appearance is below it.
  std::vector<Word> words;
  std::vector<ClusterExamples> classifiers;  ///< The background's comes last.
};

namespace codec_detail {

// The ranges of the fields that frame the words.
inline constexpr std::size_t kSides = limits::kImageSide + 1;
inline constexpr std::size_t kVocabularySizes = 2 * kMostWords;
inline constexpr std::size_t kRegionCounts = kDensestRegions + 2;
inline constexpr std::size_t kChangeCounts = kExamplesPerClass + 1;

/// Moves the words that `region` holds out of `rest`.
inline std::vector<Word> take_words(const Region& region, std::vector<Word>& rest) {
  const auto inside = std::stable_partition(
      rest.begin(), rest.end(), [&](const Word& word) { return !region.contains(word.pixel); });
  std::vector<Word> taken(inside, rest.end());
  rest.erase(inside, rest.end());
  return taken;
}

inline void put_region(BitWriter& out, const Region& region, const BagOfWords& bag,
                       std::vector<Word>& rest) {
  out.put(region.left, bag.width);
  out.put(region.top, bag.height);
  out.put(region.width() - 1, bag.width - region.left);
  out.put(region.height() - 1, bag.height - region.top);
  const std::size_t room = kFeaturesPerImage - (bag.words.size() - rest.size());
  const std::vector<Word> words = take_words(region, rest);
  out.put(words.size(), room + 1);
  for (const auto& [appearance, pixel] : words) {
    out.put(appearance, bag.vocabulary_size);
    out.put((pixel.y - region.top) * region.width() + pixel.x - region.left, region.area());
  }
}

inline Region get_region(BitReader& in, BagOfWords& bag) {
  Region region;
  region.left = in.get(bag.width);
  region.top = in.get(bag.height);
  region.right = region.left + 1 + in.get(bag.width - region.left);
  region.bottom = region.top + 1 + in.get(bag.height - region.top);
  for (int left = in.get(kFeaturesPerImage - bag.words.size() + 1); left > 0; --left) {
    const WordId appearance = in.get(bag.vocabulary_size);
    const int pose = in.get(region.area());
    const Pixel pixel{region.left + pose % region.width(), region.top + pose / region.width()};
    bag.words.push_back({appearance, pixel});
  }
  return region;
}

}  // namespace codec_detail

/// Throws `invalid_argument` if the bag is past a limit, or has a word outside every region.
inline Bytes encode_bag(const BagOfWords& bag) {
  using namespace codec_detail;
  BitWriter out;
  out.put(bag.width, kSides);
  out.put(bag.height, kSides);
  out.put(bag.vocabulary_size, kVocabularySizes);
  out.put(bag.classifiers.size(), kRegionCounts);
  std::vector<Word> rest = bag.words;
  std::size_t region_counts = kRegionCounts;
  for (const auto& [cluster, changes] : bag.classifiers) {
    out.put(cluster.regions.size(), region_counts);
    region_counts -= cluster.regions.size();
    for (const Region& region : cluster.regions) put_region(out, region, bag, rest);
    out.put(changes.size(), kChangeCounts);
    for (const WordId word : changes) out.put(word, bag.vocabulary_size);
  }
  if (!rest.empty()) throw Error(ErrorCode::invalid_argument, "a word lies in no region");
  return out.take();
}

/// The words come back grouped by region. Damaged bytes throw `damaged_map`.
inline BagOfWords decode_bag(ByteView code) {
  using namespace codec_detail;
  BitReader in(code, "bag of words");
  BagOfWords bag;
  bag.width = in.get(kSides);
  bag.height = in.get(kSides);
  bag.vocabulary_size = in.get(kVocabularySizes);
  bag.classifiers.resize(in.get(kRegionCounts));
  std::size_t region_counts = kRegionCounts;
  for (auto& [cluster, changes] : bag.classifiers) {
    cluster.regions.resize(in.get(region_counts));
    region_counts -= cluster.regions.size();
    for (Region& region : cluster.regions) region = get_region(in, bag);
    changes.resize(in.get(kChangeCounts));
    for (WordId& word : changes) word = in.get(bag.vocabulary_size);
  }
  in.require(in.done());
  return bag;
}

/// One place's term of Eq. 2, in bits.
inline double space_cost_bits(const BagOfWords& bag) {
  const double appearance = std::log2(bag.vocabulary_size);
  std::vector<Word> rest = bag.words;
  double bits = 0;
  for (const auto& [cluster, changes] : bag.classifiers) {
    for (const Region& region : cluster.regions) {
      const auto words = static_cast<double>(codec_detail::take_words(region, rest).size());
      bits += words * (appearance + std::log2(region.area()));
    }
    bits += static_cast<double>(changes.size()) * appearance;
  }
  return bits;
}

}  // namespace changedet::words
