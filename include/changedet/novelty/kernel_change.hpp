// Change as novelty at one place (Neuman, Algorithm 2): a voxel's familiarity is the sum of
// k(x, x_j) over the earlier visit's voxels near it, and it has changed when that is below gamma.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/novelty/radius_search.hpp"

namespace changedet {

struct NoveltyParams {
  bool enabled = true;
  float voxel_m = 0.2F;
  float radius_m = 0.4F;
  float threshold = 0.5F;  ///< gamma
  float vote_share = 0.45F;
};

template <class Sample, class Kernel = GaussianKernel>
class KernelChange {
 public:
  /// The earlier visit: where each voxel lay, and its sample.
  template <class Points>
  KernelChange(const Points& positions, std::vector<Sample> samples, double radius_m,
               Kernel kernel = {})
      : search_(positions),
        samples_(std::move(samples)),
        radius_m_(radius_m),
        kernel_(std::move(kernel)) {
    if (std::size(positions) != samples_.size()) {
      throw Error(ErrorCode::invalid_argument, "kernel change needs one sample for each position");
    }
  }

  template <class Point>
  float familiarity(const Point& position, const Sample& sample) const {
    float sum = 0;
    search_.for_each_near(position, radius_m_,
                          [&](std::uint32_t j) { sum += kernel_(sample, samples_[j]); });
    return sum;
  }

 private:
  RadiusSearch search_;
  std::vector<Sample> samples_;
  double radius_m_;
  Kernel kernel_;
};

}  // namespace changedet
