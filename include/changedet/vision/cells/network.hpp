// The small network that turns cues into the log odds of change, and the set of them in use.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "changedet/core/logistic.hpp"
#include "changedet/vision/cells/calibration.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet::cells {

/// One hidden layer of rectified units.
struct Network {
  struct Unit {
    float output = 0;  ///< Its weight in the logit.
    float bias = 0;
    std::vector<float> weights;
  };

  std::vector<Unit> units;
  float bias = 0;
  float threshold = 0;  ///< The logit above which a cell is flagged.

  /// `cues` has a row for each cue and a column for each of the result's values.
  template <class Kernels>
  FloatImage logits(const FloatImage& cues, int width, int height) const {
    FloatImage result(width, height, bias), hidden(width, height);
    for (const Unit& unit : units) {
      std::fill(hidden.values.begin(), hidden.values.end(), unit.bias);
      Kernels::correlate(cues.row(0), cues.width, unit.weights, hidden.values);
      const float half = unit.output / 2;
      update([half](float& sum, float h) { sum += half * (h + std::abs(h)); }, result, hidden);
    }
    return result;
  }
};

struct Weights {
  Network objects;    ///< On cell cues, for things that come and go.
  Network structure;  ///< On cell cues, for wide changes such as a demolition.
  Network still;      ///< On pixel cues.
  std::optional<Calibration> calibration{};  ///< For objects.
};

}  // namespace changedet::cells
