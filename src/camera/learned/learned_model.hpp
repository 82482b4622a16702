// The learned model as a place model.
//
// A visit is as `learned::encode_words` wrote it. The layer camera_vocabulary holds what words mean
// nothing without: the u64 fingerprints of the backbone and of the encoder, an i32 of patches
// and, if there are general words, the fingerprint of their encoder.
#pragma once

#include <memory>
#include <string>

#include "camera/learned/backbone.hpp"
#include "camera/models/place_model.hpp"
#include "changedet/camera_options.hpp"
#include "changedet/vision/learned/weights.hpp"

namespace changedet::camera {

/// Without `workers`, it loads no backbone and takes no photos. Throws `bad_input` for a bad file,
/// and `mismatch` for weights or patches other than the map's.
std::unique_ptr<PlaceModel> make_learned_model(const BlobStore& store, const CameraOptions& options,
                                               Workers* workers,
                                               Precision least = Precision::int16);

/// The built-in weights if `path` is empty. Throws `bad_input`.
learned::Weights read_learned_weights(const std::string& path);

/// Throws `bad_input`, with what to do about it.
Backbone open_backbone(const std::string& path, Precision least = Precision::int16);

/// The same, but only the file that the weights were fitted to will do.
Backbone open_backbone(const std::string& path, const learned::Weights& weights,
                       Precision least = Precision::int16);

}  // namespace changedet::camera
