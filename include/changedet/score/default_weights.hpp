// The built-in model's scorer, for a model that has none. `changedet_fit_scorer` writes this.
#pragma once

#include "changedet/score/cues.hpp"

namespace changedet {

inline constexpr ScorerWeights kDefaultScorerWeights{};
}
