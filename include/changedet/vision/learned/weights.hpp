// Everything that the learned model has fitted, and its form as text.
//
// After the title come the backbone's fingerprint, the axes and the vocabulary (each as its name,
// width and height, then its rows), and the two heads as cells/weights_text.hpp writes a network.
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
                     [&](float& value) { return (in >> value) && std::abs(value) < 1e6F; });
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
  out << "end\n";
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
  const bool whole =
      title.find(kWeightsTitle) != std::string::npos && in >> word >> weights.backbone &&
      detail::read_matrix(in, "axes", kDimensions + 1, axes) &&
      detail::read_matrix(in, "vocabulary", kDimensions, vocabulary) &&
      vocabulary.width == kVocabularySize &&
      cells::read_network(in, "objects", kObjectCues, weights.objects) &&
      cells::read_network(in, "structure", kStructureCues, weights.structure) && in >> word;
  return whole && word == "end" ? std::optional(weights) : std::nullopt;
}

}  // namespace changedet::learned
