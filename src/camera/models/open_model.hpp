// Makes the place model that a map was made with.
#pragma once

#include <memory>

#include "camera/cells/cells_model.hpp"
#include "camera/learned/learned_model.hpp"
#include "camera/places/place_index.hpp"
#include "camera/words/words.hpp"

namespace changedet::camera {

inline const char* model_name(CameraModel model) {
  constexpr const char* kNames[] = {"cells", "words", "learned"};
  return kNames[static_cast<int>(model)];
}

/// Without `workers`, the model may be given stored visits only, and no photo.
inline std::unique_ptr<PlaceModel> open_model(const PlaceIndex& index,
                                              const CameraOptions& options = {},
                                              Workers* workers = nullptr) {
  const CameraModel model = index.header().model;
  if (model == CameraModel::learned) return make_learned_model(index.store(), options, workers);
  return model == CameraModel::cells ? make_cells_model(index.store(), options)
                                     : make_words_model(index.store(), options.words);
}

}  // namespace changedet::camera
