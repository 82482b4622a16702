// Labelled segments for the scorer, from a case that is run through the detector's earlier stages.
#pragma once

#include <filesystem>
#include <vector>

#include "changedet/score/cues.hpp"

namespace changedet::training {

struct ScorerExample {
  Cues cues;
  bool is_real = false;
  float weight = 1;
};

/// `folder` has before/ and after/, and truth/objects.json as for `changedet eval`. A revisit has a
/// truth.json instead, with `objects`, the `real` changes, and `excused` boxes where things moved.
/// The first visit is mapped to `map_file` unless that exists, and is read back as a robot reads
/// it.
std::vector<ScorerExample> scorer_examples(const std::filesystem::path& folder,
                                           const std::filesystem::path& map_file,
                                           const std::filesystem::path& model_file);

}  // namespace changedet::training
