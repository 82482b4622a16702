// Fits the scorer's weights to labelled segments.
#pragma once

#include <vector>

#include "training/scorer/examples.hpp"

namespace changedet::training {

/// The same examples give the same weights. Throws `bad_input` unless some are real and some false.
ScorerWeights fit_scorer(const std::vector<ScorerExample>& examples);

}  // namespace changedet::training
