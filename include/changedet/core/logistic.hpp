// The logistic function, which turns log odds into a probability.
#pragma once

#include <cmath>

namespace changedet {

inline float logistic(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace changedet
