#include "kernels/kernels.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/kernels.cpp"
#include <hwy/foreach_target.h>
// These come after foreach_target.h, which includes this file again for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace changedet::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kMaxLanes = 16;
using Floats = hn::CappedTag<float, kMaxLanes>;
using Vector = hn::Vec<Floats>;

// The floor keeps the result out of the denormals, which are many times slower.
HWY_INLINE Vector gaussian(Vector squared_distance, float rate) {
  const Floats d;
  return hn::Exp(d, hn::Max(hn::Mul(squared_distance, hn::Set(d, -rate)), hn::Set(d, -60.0F)));
}

HWY_INLINE Vector add_square(Vector sum, Vector values, float centre) {
  const Vector offset = hn::Sub(values, hn::Set(Floats(), centre));
  return hn::MulAdd(offset, offset, sum);
}

// Where each of the next rows starts. Lanes past the last row repeat it, so no read overruns.
HWY_INLINE auto row_offsets(std::size_t rows_left, std::size_t dimension) {
  const hn::RebindToSigned<Floats> d;
  const auto last = static_cast<std::int32_t>(std::min(rows_left, kMaxLanes) - 1);
  return hn::Mul(hn::Min(hn::Iota(d, 0), hn::Set(d, last)),
                 hn::Set(d, static_cast<std::int32_t>(dimension)));
}

// One query in each lane of `columns`. Four support vectors at a time hide the adder's latency.
HWY_INLINE Vector decide_block(const RbfSvm& svm, const float* columns) {
  const Floats d;
  const std::size_t count = svm.weights.size();
  Vector sum = hn::Set(d, svm.bias);
  for (std::size_t i = 0; i < count; i += 4) {
    const float* rows[4];
    float weights[4];
    for (std::size_t k = 0; k < 4; ++k) {
      rows[k] = &svm.support[std::min(i + k, count - 1) * svm.dimension];
      weights[k] = i + k < count ? svm.weights[i + k] : 0;
    }
    Vector first = hn::Zero(d), second = first, third = first, fourth = first;
    for (std::size_t axis = 0; axis < svm.dimension; ++axis) {
      const Vector values = hn::LoadU(d, columns + axis * hn::Lanes(d));
      first = add_square(first, values, rows[0][axis]);
      second = add_square(second, values, rows[1][axis]);
      third = add_square(third, values, rows[2][axis]);
      fourth = add_square(fourth, values, rows[3][axis]);
    }
    sum = hn::MulAdd(hn::Set(d, weights[0]), gaussian(first, svm.gamma), sum);
    sum = hn::MulAdd(hn::Set(d, weights[1]), gaussian(second, svm.gamma), sum);
    sum = hn::MulAdd(hn::Set(d, weights[2]), gaussian(third, svm.gamma), sum);
    sum = hn::MulAdd(hn::Set(d, weights[3]), gaussian(fourth, svm.gamma), sum);
  }
  return sum;
}

void decide_lanes(const RbfSvm& svm, const float* queries, Span<float> out) {
  const Floats d;
  const std::size_t lanes = hn::Lanes(d);
  std::vector<float> columns(svm.dimension * lanes);
  for (std::size_t i = 0; i < out.size(); i += lanes) {
    const auto offsets = row_offsets(out.size() - i, svm.dimension);
    for (std::size_t axis = 0; axis < svm.dimension; ++axis) {
      hn::StoreU(hn::GatherIndex(d, queries + i * svm.dimension + axis, offsets), d,
                 &columns[axis * lanes]);
    }
    float decisions[kMaxLanes];
    hn::StoreU(decide_block(svm, columns.data()), d, decisions);
    std::copy_n(decisions, std::min(lanes, out.size() - i), &out[i]);
  }
}

}  // namespace changedet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace changedet::kernels {

HWY_EXPORT(decide_lanes);

void svm_decisions(const RbfSvm& svm, const float* queries, Span<float> out) {
  HWY_DYNAMIC_DISPATCH(decide_lanes)(svm, queries, out);
}

}  // namespace changedet::kernels
#endif
