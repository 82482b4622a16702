// Logistic regression from the cues of a flagged area to the log odds that it is a real change.
#pragma once

#include <array>
#include <numeric>

namespace changedet::cells {

/// The peak of its logit, the logarithm of its share of the photo, its mean distance from the
/// border of the common view (from 0 to 1), the logarithm of the alignment's support, and the
/// size of its mean salience.
using BlobCues = std::array<float, 5>;

struct Calibration {
  BlobCues weights{1};
  float bias = 0;
  float threshold = 0;  ///< The log odds under which an area is not reported.

  float logit(const BlobCues& cues) const {
    return std::inner_product(cues.begin(), cues.end(), weights.begin(), bias);
  }
};

}  // namespace changedet::cells
