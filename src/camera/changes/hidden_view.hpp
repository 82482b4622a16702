// Finds what hides much of a still camera's view, whichever model compared the photo.
//
// A model looks for what stands out, and half of the picture does not. But if some of the photo's
// signature matches the place's word for word, the camera has not moved, and so a wide area whose
// words have nothing in common with the place's shows something else.
#pragma once

#include <vector>

#include "camera/models/place_model.hpp"

namespace changedet::camera {

/// Flags such an area, unless the model has. `signatures` are the place's. `stood_still` says that
/// poses rule out parallax.
void flag_hidden_view(const ImageView& photo, const std::vector<Bytes>& signatures,
                      bool stood_still, Comparison& comparison);

}  // namespace changedet::camera
