// Holds a photo against a decompressed place of the `words` model (Tanaka, II-B).
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "camera/models/place_model.hpp"
#include "changedet/vision/place_classifiers.hpp"

namespace changedet::camera {

/// Unrelated signatures usually correlate at 0.05, and one in fifty at 0.08.
inline float on_common_scale(float correlation) {
  return std::max(0.F, kUnrelated + (kAlike - kUnrelated) * (correlation - 0.05F) / 0.03F);
}

struct WordsPlace final : Place {
  struct Visit {
    Bytes signature;
    words::PlaceClassifiers classifiers;
  };
  std::vector<Visit> visits;

  std::size_t memory_bytes() const override;
};

/// It takes only a `WordsPlace`.
std::unique_ptr<Query> make_words_query(const ImageView& photo, const WordsOptions& options);

}  // namespace changedet::camera
