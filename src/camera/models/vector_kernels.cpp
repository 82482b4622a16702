#include "camera/models/vector_kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/models/vector_kernels.cpp"
#include <hwy/foreach_target.h>
// Highway's own order: foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace changedet::camera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Fills whole vectors of sums from `i` on, and returns where it stopped. Four independent chains
/// of additions hide each other's latency.
template <class Tag>
HWY_INLINE std::size_t correlate_vectors(Tag tag, const float* values, std::ptrdiff_t step,
                                         Span<const float> weights, Span<float> sums,
                                         std::size_t i) {
  const std::size_t lanes = hn::Lanes(tag);
  for (; i + 4 * lanes <= sums.size(); i += 4 * lanes) {
    float* out = &sums[i];
    auto a = hn::LoadU(tag, out), b = hn::LoadU(tag, out + lanes);
    auto c = hn::LoadU(tag, out + 2 * lanes), d = hn::LoadU(tag, out + 3 * lanes);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      const float* in = values + i + static_cast<std::ptrdiff_t>(k) * step;
      const auto weight = hn::Set(tag, weights[k]);
      a = hn::MulAdd(weight, hn::LoadU(tag, in), a);
      b = hn::MulAdd(weight, hn::LoadU(tag, in + lanes), b);
      c = hn::MulAdd(weight, hn::LoadU(tag, in + 2 * lanes), c);
      d = hn::MulAdd(weight, hn::LoadU(tag, in + 3 * lanes), d);
    }
    hn::StoreU(a, tag, out);
    hn::StoreU(b, tag, out + lanes);
    hn::StoreU(c, tag, out + 2 * lanes);
    hn::StoreU(d, tag, out + 3 * lanes);
  }
  for (; i + lanes <= sums.size(); i += lanes) {
    auto sum = hn::LoadU(tag, &sums[i]);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      const float* in = values + i + static_cast<std::ptrdiff_t>(k) * step;
      sum = hn::MulAdd(hn::Set(tag, weights[k]), hn::LoadU(tag, in), sum);
    }
    hn::StoreU(sum, tag, &sums[i]);
  }
  return i;
}

void correlate_floats(const float* values, std::ptrdiff_t step, Span<const float> weights,
                      Span<float> sums) {
  std::size_t i = correlate_vectors(hn::ScalableTag<float>(), values, step, weights, sums, 0);
  i = correlate_vectors(hn::CappedTag<float, 4>(), values, step, weights, sums, i);
  correlate_vectors(hn::CappedTag<float, 1>(), values, step, weights, sums, i);
}

float lower_floats(const float* values, Span<float> least, float start) {
  const hn::ScalableTag<float> tag;
  const std::size_t lanes = hn::Lanes(tag);
  auto lowest = hn::Set(tag, start);
  std::size_t i = 0;
  for (; i + lanes <= least.size(); i += lanes) {
    const auto value = hn::LoadU(tag, values + i);
    hn::StoreU(hn::Min(hn::LoadU(tag, &least[i]), value), tag, &least[i]);
    lowest = hn::Min(lowest, value);
  }
  start = hn::GetLane(hn::MinOfLanes(tag, lowest));
  for (; i < least.size(); ++i) {
    least[i] = std::min(least[i], values[i]);
    start = std::min(start, values[i]);
  }
  return start;
}

}  // namespace changedet::camera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace changedet::camera {

HWY_EXPORT(correlate_floats);
HWY_EXPORT(lower_floats);

void VectorKernels::correlate(const float* values, std::ptrdiff_t step, Span<const float> weights,
                              Span<float> sums) {
  HWY_DYNAMIC_DISPATCH(correlate_floats)(values, step, weights, sums);
}

float VectorKernels::lower(const float* values, Span<float> least, float start) {
  return HWY_DYNAMIC_DISPATCH(lower_floats)(values, least, start);
}

}  // namespace changedet::camera
#endif
