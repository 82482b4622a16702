// Brings a photo in any pixel format to the form that the place models take.
#pragma once

#include <string>

#include "changedet/core/image_view.hpp"

namespace changedet::camera {

struct PhotoSize {
  int width = 0, height = 0;

  /// Whether one could be the other at another resolution.
  bool has_shape_of(const PhotoSize& other) const;
  std::string text() const;
};

/// A grey8 or bgr8 view of a photo, which it borrows if no conversion is needed.
class PlainPhoto {
 public:
  /// Throws `invalid_argument` if the photo is too small or too narrow to be compared.
  explicit PlainPhoto(const ImageView& photo);

  ImageView view() const { return converted_.bytes.empty() ? given_ : converted_.view(); }
  PhotoSize size() const { return {given_.width, given_.height}; }
  Image copy() const;

  /// Black, blinded or blank: sensor noise and vignetting do not count as features.
  bool featureless() const;

  /// A veil has taken nearly all of its contrast, or most of it is burnt out. Its edges may still
  /// match a place, though a thing would hardly show.
  bool washed_out() const;

 private:
  ImageView given_;
  Image converted_;
};

}  // namespace changedet::camera
