// Weights as text. After the first line, each network is a line of its name, units, inputs, bias
// and threshold, then a line for each unit: its output weight, its bias and its input weights.
// The calibration, if there is one, is a line of its name, weights, bias and threshold.
#pragma once

#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "changedet/vision/cells/network.hpp"

namespace changedet::cells {

inline constexpr std::string_view kWeightsTitle = "changedet cells weights 1";

inline void write_network(std::ostream& out, const char* name, const Network& network) {
  out << name << ' ' << network.units.size() << ' ' << network.units.at(0).weights.size() << ' '
      << network.bias << ' ' << network.threshold << '\n';
  for (const Network::Unit& unit : network.units) {
    out << unit.output << ' ' << unit.bias;
    for (const float weight : unit.weights) out << ' ' << weight;
    out << '\n';
  }
}

inline bool read_weight(std::istream& in, float& value) {
  return (in >> value) && std::abs(value) < 1e6F;
}

inline bool read_network(std::istream& in, std::string_view name, int inputs, Network& network) {
  const auto read = [&](float& value) { return read_weight(in, value); };
  std::string title;
  int units = 0, stated_inputs = 0;
  in >> title >> units >> stated_inputs;
  if (title != name || stated_inputs != inputs || units < 1 || units > 256) return false;
  network.units.assign(units, {0, 0, std::vector<float>(inputs)});
  return read(network.bias) && read(network.threshold) &&
         std::all_of(network.units.begin(), network.units.end(), [&](Network::Unit& unit) {
           return read(unit.output) && read(unit.bias) &&
                  std::all_of(unit.weights.begin(), unit.weights.end(), read);
         });
}

/// Ends a file of weights.
inline void write_calibration(std::ostream& out, const std::optional<Calibration>& calibration) {
  if (calibration) {
    out << "calibration";
    for (const float weight : calibration->weights) out << ' ' << weight;
    out << ' ' << calibration->bias << ' ' << calibration->threshold << '\n';
  }
  out << "end\n";
}

/// Reads to the end of a file of weights, and says whether that was whole.
inline bool read_calibration(std::istream& in, std::optional<Calibration>& calibration) {
  std::string word;
  if (in >> word && word == "calibration") {
    auto& [weights, bias, threshold] = calibration.emplace();
    const auto read = [&in](float& value) { return read_weight(in, value); };
    if (!std::all_of(weights.begin(), weights.end(), read) || !read(bias) || !read(threshold))
      return false;
    in >> word;
  }
  return in && word == "end";
}

inline std::string to_text(const Weights& weights) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(5);
  out << kWeightsTitle << '\n';
  write_network(out, "objects", weights.objects);
  write_network(out, "structure", weights.structure);
  write_network(out, "still", weights.still);
  write_calibration(out, weights.calibration);
  return out.str();
}

/// Nothing if the text is not whole, or is for other numbers of cues.
inline std::optional<Weights> from_text(const std::string& text, int cell_cues, int pixel_cues) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  std::string title;
  std::getline(in, title);
  Weights weights;
  const bool whole = title.find(kWeightsTitle) != std::string::npos &&
                     read_network(in, "objects", cell_cues, weights.objects) &&
                     read_network(in, "structure", cell_cues, weights.structure) &&
                     read_network(in, "still", pixel_cues, weights.still) &&
                     read_calibration(in, weights.calibration);
  return whole ? std::optional(weights) : std::nullopt;
}

}  // namespace changedet::cells
