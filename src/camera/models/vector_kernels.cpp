#include "camera/models/vector_kernels.hpp"

#include <algorithm>

#include "changedet/vision/cells/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/models/vector_kernels.cpp"
#include <hwy/foreach_target.h>
// Highway's own order: foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace changedet::camera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Needs a whole vector of sums. Four independent chains of additions hide each other's latency.
/// Those that would pass the end overlap the others, and compute the same values.
template <class Tag>
HWY_INLINE void correlate_vectors(Tag tag, const float* values, std::ptrdiff_t step,
                                  Span<const float> weights, Span<float> sums) {
  const std::size_t lanes = hn::Lanes(tag);
  for (std::size_t i = 0; i < sums.size();) {
    const std::size_t rest = sums.size() - i;
    const std::size_t count = rest <= 4 * lanes ? rest : std::min(4 * lanes, rest - lanes);
    const std::size_t fourth = count - lanes, third = std::min(2 * lanes, fourth),
                      second = std::min(lanes, fourth);
    float* out = &sums[i];
    auto a = hn::LoadU(tag, out), b = hn::LoadU(tag, out + second);
    auto c = hn::LoadU(tag, out + third), d = hn::LoadU(tag, out + fourth);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      const float* in = values + i + static_cast<std::ptrdiff_t>(k) * step;
      const auto weight = hn::Set(tag, weights[k]);
      a = hn::MulAdd(weight, hn::LoadU(tag, in), a);
      b = hn::MulAdd(weight, hn::LoadU(tag, in + second), b);
      c = hn::MulAdd(weight, hn::LoadU(tag, in + third), c);
      d = hn::MulAdd(weight, hn::LoadU(tag, in + fourth), d);
    }
    hn::StoreU(a, tag, out);
    hn::StoreU(b, tag, out + second);
    hn::StoreU(c, tag, out + third);
    hn::StoreU(d, tag, out + fourth);
    i += count;
  }
}

void correlate_floats(const float* values, std::ptrdiff_t step, Span<const float> weights,
                      Span<float> sums) {
  const hn::ScalableTag<float> widest;
  if (sums.size() >= hn::Lanes(widest))
    return correlate_vectors(widest, values, step, weights, sums);
  if (sums.size() >= 4)
    return correlate_vectors(hn::CappedTag<float, 4>(), values, step, weights, sums);
  correlate_vectors(hn::CappedTag<float, 1>(), values, step, weights, sums);
}

/// Four rows of two vectors, from column `x` and row `y`. The last row stands in for any beyond it.
template <class Tag>
HWY_INLINE void multiply_block(Tag tag, const FloatImage& left, const FloatImage& right, int x,
                               int y, FloatImage& product) {
  const std::size_t lanes = hn::Lanes(tag);
  const auto row = [&](int i) { return std::min(y + i, left.height - 1); };
  const float *a = left.row(y), *b = left.row(row(1)), *c = left.row(row(2)), *d = left.row(row(3));
  auto a0 = hn::Zero(tag), a1 = a0, b0 = a0, b1 = a0, c0 = a0, c1 = a0, d0 = a0, d1 = a0;
  for (int k = 0; k < right.height; ++k) {
    const auto first = hn::LoadU(tag, right.row(k) + x),
               second = hn::LoadU(tag, right.row(k) + x + lanes);
    const auto add = [&](float weight, auto& sum0, auto& sum1) HWY_ATTR {
      sum0 = hn::MulAdd(hn::Set(tag, weight), first, sum0);
      sum1 = hn::MulAdd(hn::Set(tag, weight), second, sum1);
    };
    add(a[k], a0, a1);
    add(b[k], b0, b1);
    add(c[k], c0, c1);
    add(d[k], d0, d1);
  }
  const auto store = [&](int i, const auto& sum0, const auto& sum1) HWY_ATTR {
    hn::StoreU(sum0, tag, product.row(row(i)) + x);
    hn::StoreU(sum1, tag, product.row(row(i)) + x + lanes);
  };
  store(0, a0, a1);
  store(1, b0, b1);
  store(2, c0, c1);
  store(3, d0, d1);
}

void multiply_floats(const FloatImage& left, const FloatImage& right, FloatImage& product) {
  const hn::ScalableTag<float> tag;
  const int columns = 2 * static_cast<int>(hn::Lanes(tag));
  if (right.width < columns) return cells::PlainKernels::multiply(left, right, product);
  for (int x = 0; x < right.width; x += columns) {
    for (int y = 0; y < left.height; y += 4) {
      multiply_block(tag, left, right, std::min(x, right.width - columns), y, product);
    }
  }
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
HWY_EXPORT(multiply_floats);
HWY_EXPORT(lower_floats);

void VectorKernels::correlate(const float* values, std::ptrdiff_t step, Span<const float> weights,
                              Span<float> sums) {
  HWY_DYNAMIC_DISPATCH(correlate_floats)(values, step, weights, sums);
}

void VectorKernels::multiply(const FloatImage& left, const FloatImage& right, FloatImage& product) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(left, right, product);
}

float VectorKernels::lower(const float* values, Span<float> least, float start) {
  return HWY_DYNAMIC_DISPATCH(lower_floats)(values, least, start);
}

}  // namespace changedet::camera
#endif
