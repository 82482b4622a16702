// Fits the learned model's encoders: their axes and vocabularies, and the thing score.
#pragma once

#include <optional>
#include <vector>

#include "camera/training/labels.hpp"
#include "changedet/vision/learned/description.hpp"

namespace changedet::camera {

struct TrainingPhoto {
  learned::Tokens tokens;
  std::optional<Cover> things;  ///< Known if it is the later photo of some pair.
};

struct TrainingPair {
  std::size_t before = 0, after = 0;  ///< Photos on one grid.
  Cover changes;
};

struct TrainingSet {
  std::vector<TrainingPhoto> photos;
  std::vector<TrainingPair> pairs;
};

/// From 0 to 1 for each patch, lower inside a large thing, which must not outweigh the small ones.
FloatImage size_discount(const Cover& cover);

/// The same set gives the same encoder.
learned::Encoder fit_encoder(const TrainingSet& set);

/// From the photos alone: it reads no label.
learned::Encoder fit_general_encoder(const TrainingSet& set);

}  // namespace changedet::camera
