// Fits the weights of the cells and learned models to labelled pairs of photos.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "changedet/core/image_view.hpp"
#include "changedet/options.hpp"

namespace changedet::camera {

/// In a mask, 0 means no, this value "cannot tell", and any other yes.
inline constexpr std::uint8_t kUnknownLabel = 128;

/// The photos are as a place model takes them, and of one shape. Masks are grey8, of `after`.
struct LabelledPair {
  ImageView before, after;
  ImageView changes;  ///< What is in `after` and not in `before`.
  ImageView things;   ///< What could be carried or driven away, whether or not it is new.
};

struct FittedWeights {
  std::string text;  ///< For `CameraOptions::weights`.
  /// For each part that was fitted. Empty if too little is marked as changed, or as unchanged.
  std::vector<std::pair<std::string, std::size_t>> examples;
};

class Trainer {
 public:
  virtual ~Trainer() = default;
  virtual void add(const LabelledPair& pair) = 0;
  virtual FittedWeights fit() = 0;
};

std::unique_ptr<Trainer> make_cells_trainer(const Options& options);
std::unique_ptr<Trainer> make_learned_trainer(const Options& options);

/// These two fit one part, and copy the rest from the weights that `options` names.
std::unique_ptr<Trainer> make_general_words_trainer(const Options& options);
std::unique_ptr<Trainer> make_confidence_trainer(CameraModel model, const Options& options);

}  // namespace changedet::camera
