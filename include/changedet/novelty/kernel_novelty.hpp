// Online kernel novelty (Neuman, Algorithm 1). A sample's familiarity is f(x) = sum of k(x_i, x)
// over the remembered samples (Eq. 1); below a threshold, it is novel and is remembered in turn.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/novelty/projection.hpp"

namespace changedet {

/// exp(-rate |a - b|^2). The default suits axes with unit variance within a class, as MDA's have.
struct GaussianKernel {
  float rate = 0.25F;

  template <class Sample>
  float operator()(const Sample& a, const Sample& b) const {
    return std::exp(-rate * squared_distance(a, b));
  }
};

/// Memory is bounded: when it is full, the sample that has gone longest unneeded is forgotten.
template <class Sample, class Kernel = GaussianKernel>
class OnlineNovelty {
 public:
  /// It resumes from `memory`, as an earlier one's `memory()` gave it.
  OnlineNovelty(float threshold, std::size_t capacity, Kernel kernel = {},
                std::vector<Sample> memory = {})
      : threshold_(threshold),
        capacity_(capacity),
        kernel_(std::move(kernel)),
        memory_(std::move(memory)) {
    if (capacity == 0) throw Error(ErrorCode::invalid_argument, "novelty needs some memory");
    if (memory_.size() > capacity)
      memory_.erase(memory_.begin() + static_cast<std::ptrdiff_t>(capacity), memory_.end());
  }

  bool is_novel(const Sample& sample) const { return decisive(sample) == memory_.size(); }

  /// Whether `sample` is novel, which it will not be the next time.
  bool observe(const Sample& sample) {
    std::size_t used = decisive(sample);
    const bool novel = used == memory_.size();
    if (novel) {
      if (memory_.size() == capacity_) memory_.pop_back();
      used = memory_.size();
      memory_.push_back(sample);
    }
    // With the useful samples in front, most sums reach the threshold within a few terms.
    const auto position = memory_.begin() + static_cast<std::ptrdiff_t>(used);
    std::rotate(memory_.begin(), position, position + 1);
    return novel;
  }

  const std::vector<Sample>& memory() const { return memory_; }

 private:
  /// The remembered sample at which the sum reaches the threshold, or their count if it does not.
  std::size_t decisive(const Sample& sample) const {
    float familiarity = 0;
    for (std::size_t i = 0; i < memory_.size(); ++i) {
      familiarity += kernel_(memory_[i], sample);
      if (familiarity >= threshold_) return i;
    }
    return memory_.size();
  }

  float threshold_;
  std::size_t capacity_;
  Kernel kernel_;
  std::vector<Sample> memory_;
};

}  // namespace changedet
