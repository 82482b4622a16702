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

/// Without `workers`, the model may be given stored visits only, and no photo. A map keeps
/// its rounding errors for good, so only detection asks for fewer than 16 bits.
inline std::unique_ptr<PlaceModel> open_model(const PlaceIndex& index,
                                              const CameraOptions& options = {},
                                              Workers* workers = nullptr,
                                              Precision least = Precision::int16) {
  const CameraModel model = index.header().model;
  if (model == CameraModel::learned)
    return make_learned_model(index.store(), options, workers, least);
  if (model == CameraModel::cells) return make_cells_model(index.store(), options);
#if CHANGEDET_WITH_OPENCV
  return make_words_model(index.store(), options.words);
#else
  throw Error(ErrorCode::unsupported,
              "the words camera model needs OpenCV, and this changedet was built without it");
#endif
}

}  // namespace changedet::camera
