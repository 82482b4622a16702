// Trains the `words` model's object proposals (BING) on simulated streets.
#pragma once

#include <cstddef>
#include <string>

namespace changedet::training {

struct ProposalTrainingResult {
  std::string header;  ///< The content of vision/proposal_weights.hpp.
  std::size_t objects = 0, images = 0;
};

ProposalTrainingResult train_proposals_on_streets(int streets);

}  // namespace changedet::training
