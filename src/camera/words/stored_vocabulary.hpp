// A map's vocabulary: read at its first use, and written in chunks so that growing it is cheap.
#pragma once

#include <cstddef>
#include <mutex>
#include <optional>

#include "changedet/vision/vocabulary.hpp"
#include "changedet/vision/words_options.hpp"
#include "store/blob_store.hpp"

namespace changedet::camera {

class StoredVocabulary {
 public:
  /// Where `store` has none, it starts from the options' map, or else from generic words.
  StoredVocabulary(const BlobStore& store, WordsOptions options)
      : store_(store), options_(std::move(options)) {}

  /// Any thread may call this.
  words::Descriptors exemplars() const { return loaded().exemplars(); }
  words::Vocabulary& growing() { return loaded(); }

  void save(BlobStore& store);

 private:
  words::Vocabulary& loaded() const;

  const BlobStore& store_;
  WordsOptions options_;
  mutable std::mutex loading_;
  mutable std::optional<words::Vocabulary> vocabulary_;
  mutable std::size_t saved_words_ = 0;
};

}  // namespace changedet::camera
