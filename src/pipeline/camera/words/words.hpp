// What the camera pipeline takes from the visual words: a place model, and place recognition.
#pragma once

#include <memory>

#include "changedet/vision/place_signature.hpp"
#include "changedet/vision/words_options.hpp"
#include "pipeline/camera/place_model.hpp"
#include "pipeline/camera/words/bit_kernels.hpp"

namespace changedet::camera {

inline SoughtPlace seek_place(const ImageView& photo) {
  return SoughtPlace(photo, fast_signature_dot);
}

/// Tanaka's model. It reads `store`, which may be empty and must outlive it, only on demand.
std::unique_ptr<PlaceModel> make_words_model(const BlobStore& store, const WordsOptions& options);

}  // namespace changedet::camera
