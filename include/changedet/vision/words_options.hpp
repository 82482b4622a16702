// The settings of the `words` place model. The defaults are Tanaka's; the rest are his ablations.
#pragma once

#include <string>

namespace changedet {

enum class Mining { uniform, farthest, nearest };
enum class WordClassifier { rbf, linear, polynomial, sigmoid, nearest_neighbour };
enum class CommonView { box, horizontal, none };

struct WordsOptions {
  // These shape what is stored of a visit.
  int vocabulary_bits = 20;     ///< The vocabulary grows until it has 2^bits words.
  std::string vocabulary_from;  ///< A map whose vocabulary a new map starts with.
  Mining mining = Mining::uniform;
  int exclusion_bits = 10;  ///< A word nearer than this to a known one is no example of change.

  // These may differ from one detection to the next.
  WordClassifier classifier = WordClassifier::rbf;
  CommonView common_view = CommonView::box;
  bool objects = true;      ///< Off: one classifier for the whole image.
  bool suppression = true;  ///< Off: features rank by probability alone.
};

}  // namespace changedet
