// Tunes positive parameters one at a time, for as long as a score rises (Neuman 4.8).
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace changedet {

struct Parameter {
  double value = 1;
  double min = 0, max = 1;
  bool whole = false;

  /// The value scaled by `factor`, to three digits, within its range.
  double stepped(double factor) const {
    const double scaled = value > 0 ? value * factor : (factor - 1) * std::min(max, 1.0) / 8;
    if (scaled <= 0) return value;
    const double digits = std::pow(10, 2 - std::floor(std::log10(scaled)));
    const double rounded = !whole       ? std::round(scaled * digits) / digits
                           : factor > 1 ? std::ceil(scaled)
                                        : std::floor(scaled);
    return std::clamp(rounded, min, max);
  }
};

inline std::vector<double> values_of(const std::vector<Parameter>& parameters) {
  std::vector<double> values;
  values.reserve(parameters.size());
  for (const Parameter& parameter : parameters) values.push_back(parameter.value);
  return values;
}

/// Moves `parameters` to the best values found for `score(values)`, and returns that score. Steps
/// double or halve a value in the first round and are finer in each later one. No values are scored
/// twice, and a step that gains nothing is not taken.
template <class Score>
double coordinate_descent(std::vector<Parameter>& parameters, int rounds, const Score& score) {
  std::map<std::vector<double>, double> known;
  const auto current_score = [&] {
    const std::vector<double> values = values_of(parameters);
    const auto found = known.find(values);
    return found != known.end() ? found->second : known[values] = score(values);
  };
  double best = current_score();
  const auto improves = [&](Parameter& parameter, double factor) {
    const double before = parameter.value;
    parameter.value = parameter.stepped(factor);
    const double reached = current_score();
    if (reached > best) {
      best = reached;
      return true;
    }
    parameter.value = before;
    return false;
  };
  double factor = 2;
  for (int round = 0; round < rounds; ++round, factor = std::sqrt(factor)) {
    for (Parameter& parameter : parameters) {
      for (const double step : {factor, 1 / factor}) {
        while (improves(parameter, step)) {
        }
      }
    }
  }
  return best;
}

}  // namespace changedet
