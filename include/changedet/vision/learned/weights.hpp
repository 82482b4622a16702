// Everything that the learned model has fitted, and its form as text.
//
// After the title come the backbone's fingerprint, the axes and the vocabulary (each as its name,
// width and height, then its rows), and the two heads as cells/weights_text.hpp writes a network.
// The general axes and vocabulary, and then the calibration, may follow.
#pragma once

#include <cstdint>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "changedet/vision/cells/weights_text.hpp"
#include "changedet/vision/learned/cues.hpp"

namespace changedet::learned {

struct Weights {
  std::uint64_t backbone = 0;  ///< The fingerprint of the file whose tokens they were fitted to.
  Encoder encoder;
  cells::Network objects, structure;
  Encoder general{};                                ///< It may be empty.
  std::optional<cells::Calibration> calibration{};  ///< For objects.
};

inline constexpr std::string_view kWeightsTitle = "changedet learned weights 1";

namespace detail {

inline void write_matrix(std::ostream& out, const char* name, const FloatImage& matrix) {
  out << name << ' ' << matrix.width << ' ' << matrix.height << '\n';
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    out << matrix.values[i] << ((i + 1) % matrix.width == 0 ? '\n' : ' ');
  }
}

inline bool read_matrix(std::istream& in, std::string_view name, int height, FloatImage& matrix) {
  constexpr int kWidest = 2048;
  std::string title;
  int width = 0, stated_height = 0;
  in >> title >> width >> stated_height;
  if (title != name || stated_height != height || width < 1 || width > kWidest) return false;
  matrix = FloatImage(width, height);
  return std::all_of(matrix.values.begin(), matrix.values.end(),
                     [&](float& value) { return cells::read_weight(in, value); });
}

inline bool read_general(std::istream& in, int token_weights, Encoder& general) {
  if ((in >> std::ws).peek() != 'g') return true;
  return read_matrix(in, "general_axes", kGeneralDimensions, general.axes) &&
         read_matrix(in, "general_vocabulary", kGeneralDimensions, general.vocabulary) &&
         general.axes.width == token_weights && general.vocabulary.width == kVocabularySize;
}

}  // namespace detail

inline std::string to_text(const Weights& weights) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(4);
  out << kWeightsTitle << "\nbackbone " << weights.backbone << '\n';
  detail::write_matrix(out, "axes", weights.encoder.axes);
  detail::write_matrix(out, "vocabulary", weights.encoder.vocabulary);
  cells::write_network(out, "objects", weights.objects);
  cells::write_network(out, "structure", weights.structure);
  if (weights.general.axes.size() > 0) {
    detail::write_matrix(out, "general_axes", weights.general.axes);
    detail::write_matrix(out, "general_vocabulary", weights.general.vocabulary);
  }
  cells::write_calibration(out, weights.calibration);
  return out.str();
}

/// Nothing if the text is not whole.
inline std::optional<Weights> from_text(const std::string& text) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  std::string title, word;
  std::getline(in, title);
  Weights weights;
  auto& [axes, vocabulary] = weights.encoder;
  const bool whole = title.find(kWeightsTitle) != std::string::npos &&
                     in >> word >> weights.backbone &&
                     detail::read_matrix(in, "axes", kDimensions + 1, axes) &&
                     detail::read_matrix(in, "vocabulary", kDimensions, vocabulary) &&
                     vocabulary.width == kVocabularySize &&
                     cells::read_network(in, "objects", kObjectCues, weights.objects) &&
                     cells::read_network(in, "structure", kStructureCues, weights.structure) &&
                     detail::read_general(in, axes.width, weights.general) &&
                     cells::read_calibration(in, weights.calibration);
  return whole ? std::optional(weights) : std::nullopt;
}

}  // namespace changedet::learned
