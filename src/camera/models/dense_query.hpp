// What `cells` and `learned` share: from a decision on every cell to a comparison.
#pragma once

#include <optional>

#include "camera/models/place_model.hpp"
#include "changedet/camera_options.hpp"
#include "changedet/vision/cells/confidence.hpp"
#include "changedet/vision/cells/findings.hpp"

namespace changedet::camera {

/// `fitted` is for objects. A wide change of structure is as likely as its peak, and always
/// reported.
inline cells::Calibration calibration_for(cells::Calibration fitted, const CameraOptions& options) {
  if (options.profile == Profile::structure) return {{1}, 0, cells::kUnseen};
  fitted.threshold -= static_cast<float>(options.sensitivity);
  return fitted;
}

class DenseQuery : public Query {
 public:
  DenseQuery(const ImageView& photo, const cells::Calibration& calibration)
      : width_(photo.width), height_(photo.height), calibration_(calibration) {}

  virtual cells::Outcome judge(const Place& place, Workers& workers) const = 0;

  std::optional<Comparison> compare(const Place& place, Workers& workers) const override {
    const cells::Outcome outcome = judge(place, workers);
    return Comparison{
        outcome.photo_from_place, cells::ranked_features(outcome.decision, width_, height_),
        cells::confident_pixels(outcome, calibration_), cells::lead_of_photo(outcome.decision)};
  }

 private:
  int width_, height_;
  cells::Calibration calibration_;
};

}  // namespace changedet::camera
