// Finds a near word among a million by searching only the lists of the nearest pivots.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "changedet/vision/words/descriptor.hpp"

namespace changedet::words {

/// The search is exact for a word that it holds. Otherwise it may return one a little farther
/// than the nearest.
class WordIndex {
 public:
  /// Takes about sqrt(n) pivots, evenly from the `n` words, of which there is at least one.
  WordIndex(Descriptors words, HammingKernel kernel) : kernel_(kernel) {
    const auto step = static_cast<std::size_t>(std::sqrt(words.size()));
    for (std::size_t i = 0; i < words.size(); i += step) pivots_.push_back(words[i]);
    lists_.resize(pivots_.size());
    for (const Descriptor& word : words) add(word);
  }

  /// Words are numbered in the order of their coming.
  void add(const Descriptor& word) {
    List& list = lists_[words::nearest(word, pivots_, kernel_).index];
    list.words.push_back(word);
    list.numbers.push_back(size_++);
  }

  /// Whether the lists have grown so long that a new index would pay.
  bool crowded() const { return size_ > 4 * pivots_.size() * pivots_.size(); }

  Neighbour nearest(const Descriptor& query) const {
    Neighbour best;
    for (const std::uint32_t key : nearest_pivots(query)) {
      const List& list = lists_[key & 0xffff];
      const Neighbour found = words::nearest(query, list.words, kernel_);
      if (found.bits < best.bits) best = {list.numbers[found.index], found.bits};
    }
    return best;
  }

 private:
  static constexpr std::size_t kProbes = 16;

  struct List {
    std::vector<Descriptor> words;  // Copies, so that a search reads memory in order.
    std::vector<std::uint32_t> numbers;
  };

  // Each key is a distance above a pivot's number.
  std::vector<std::uint32_t> nearest_pivots(const Descriptor& query) const {
    std::vector<std::uint16_t> bits(pivots_.size());
    kernel_(query, pivots_, bits.data());
    std::vector<std::uint32_t> keys(bits.size());
    for (std::uint32_t i = 0; i < keys.size(); ++i) keys[i] = std::uint32_t{bits[i]} << 16 | i;
    const std::size_t probes = std::min(kProbes, keys.size());
    std::partial_sort(keys.begin(), keys.begin() + probes, keys.end());
    keys.resize(probes);
    return keys;
  }

  HammingKernel kernel_;
  std::vector<Descriptor> pivots_;
  std::vector<List> lists_;
  std::uint32_t size_ = 0;
};

}  // namespace changedet::words
