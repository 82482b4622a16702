// What the camera pipeline takes from the visual words: a place model.
#pragma once

#include <memory>

#include "camera/models/place_model.hpp"
#include "changedet/vision/words_options.hpp"

namespace changedet::camera {

/// Tanaka's model. It reads `store`, which may be empty and must outlive it, only on demand.
std::unique_ptr<PlaceModel> make_words_model(const BlobStore& store, const WordsOptions& options);

}  // namespace changedet::camera
