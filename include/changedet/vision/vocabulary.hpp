// The vocabulary V of exemplar features, which is also the knowledge base that examples of change
// are mined from (Tanaka, II). It only ever grows at its end, so a stored word keeps its meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/vision/words/word_index.hpp"

namespace changedet::words {

using WordId = std::uint32_t;

inline constexpr std::size_t kMostWords = std::size_t{1} << 20;

class Vocabulary {
 public:
  /// It grows from `exemplars` until it has `capacity` words, which is at least 1.
  explicit Vocabulary(std::vector<Descriptor> exemplars = {}, std::size_t capacity = kMostWords,
                      HammingKernel kernel = plain_hamming)
      : exemplars_(std::move(exemplars)), capacity_(capacity), kernel_(kernel) {}

  /// By `WordId`.
  Descriptors exemplars() const { return exemplars_; }

  /// The word for a feature. While there is room, a feature that is more than `tolerance_bits`
  /// from every word becomes one; after that it takes the nearest.
  WordId learn(const Descriptor& feature, int tolerance_bits) {
    if (!exemplars_.empty()) {
      // Reading words needs no index, so none is built before the first search.
      if (!index_ || index_->crowded()) index_.emplace(exemplars_, kernel_);
      const Neighbour found = index_->nearest(feature);
      if (found.bits <= tolerance_bits || exemplars_.size() >= capacity_) {
        return static_cast<WordId>(found.index);
      }
      index_->add(feature);
    }
    exemplars_.push_back(feature);
    return static_cast<WordId>(exemplars_.size() - 1);
  }

 private:
  std::vector<Descriptor> exemplars_;
  std::size_t capacity_;
  HammingKernel kernel_;
  std::optional<WordIndex> index_;
};

}  // namespace changedet::words
