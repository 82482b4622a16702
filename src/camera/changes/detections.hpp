// A detection is a connected area of a comparison's flagged pixels.
#pragma once

#include <cstdint>
#include <vector>

#include "camera/models/place_model.hpp"
#include "camera/photo.hpp"

namespace changedet::camera {

struct Detection {
  Boxf box;  ///< In shares of the photo's width and height.
  float confidence = 0;
  ChangeKind kind = ChangeKind::appeared;
  std::vector<std::uint32_t> pixels;  ///< Indices into `Comparison::flagged`.
};

/// The most confident first.
std::vector<Detection> find_detections(const Comparison& comparison);

/// Takes a detection out of the flagged pixels, and the features that lie in its box.
void erase_detection(const Detection& detection, const PhotoSize& size, Comparison& comparison);

/// Puts a detection of `source` into another comparison of the same photo, with its features.
void copy_detection(const Detection& detection, const PhotoSize& size, const Comparison& source,
                    Comparison& target);

/// 255 where `flagged`, stretched to `size`, is not 0.
Image make_mask(const Image& flagged, const PhotoSize& size);

/// The grey8 image's value at a point given in shares.
std::uint8_t value_at(const Image& image, float x, float y);

float box_area(const Boxf& box);
float shared_area(const Boxf& a, const Boxf& b);

/// Shared area over joint area.
float box_overlap(const Boxf& a, const Boxf& b);

/// With room for the parallax between two photos that were taken a few steps apart.
Boxf with_parallax(const Boxf& box);

/// The overlap of two boxes that are given that room: 1 if they are the same, and 0 if far apart.
float nearness(const Boxf& a, const Boxf& b);

}  // namespace changedet::camera
