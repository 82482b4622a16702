#include "camera/learned/layers.hpp"

#include <algorithm>
#include <cmath>

// Rows are padded for vectors of a known length.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/learned/layers.cpp"
#include <hwy/foreach_target.h>
// This comes after foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace changedet::camera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kColumnsInTile / 2>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));

HWY_INLINE float sum_of(hn::Vec<Floats> lanes) {
  return hn::GetLane(hn::SumOfLanes(Floats(), lanes));
}

/// The exponential of values up to 0, to one part in 10^4, which is finer than the products that
/// follow. The floor keeps the squares of the results from being denormal.
HWY_INLINE hn::Vec<Floats> decay(hn::Vec<Floats> exponent) {
  constexpr float kLog2E = 1.44269504F;
  constexpr float kRounder = 3 << 22;  // A sum with it has the nearest integer in its low bits.
  constexpr float kPowerOfTwo[] = {0.05517167F, 0.24261113F, 0.69326099F, 0.99992807F};
  const Floats d;
  const hn::RebindToUnsigned<Floats> bits;
  const auto x = hn::Max(exponent, hn::Set(d, -30)), log2e = hn::Set(d, kLog2E);
  const auto whole = hn::MulAdd(x, log2e, hn::Set(d, kRounder));
  const auto fraction = hn::MulAdd(x, log2e, hn::Sub(hn::Set(d, kRounder), whole));
  auto power = hn::Set(d, kPowerOfTwo[0]);
  for (int i = 1; i < 4; ++i) power = hn::MulAdd(power, fraction, hn::Set(d, kPowerOfTwo[i]));
  return hn::BitCast(
      d, hn::Add(hn::BitCast(bits, power), hn::ShiftLeft<23>(hn::BitCast(bits, whole))));
}

void apply_norm_lanes(const LayerNorm& norm, const Matrix& in, Matrix& out) {
  constexpr float kEpsilon = 1e-6F;
  const Floats d;
  const auto count = static_cast<float>(in.columns);
  for (int row = 0; row < in.rows; ++row) {
    const float* values = in.row(row);
    auto sum = hn::Zero(d), squares = hn::Zero(d);
    for (int i = 0; i < in.columns; i += kLanes) sum = hn::Add(sum, hn::LoadU(d, values + i));
    const auto mean = hn::Set(d, sum_of(sum) / count);
    for (int i = 0; i < in.columns; i += kLanes) {
      const auto centred = hn::Sub(hn::LoadU(d, values + i), mean);
      squares = hn::MulAdd(centred, centred, squares);
    }
    const auto scale = hn::Set(d, 1 / std::sqrt(sum_of(squares) / count + kEpsilon));
    for (int i = 0; i < in.columns; i += kLanes) {
      const auto standard = hn::Mul(hn::Sub(hn::LoadU(d, values + i), mean), scale);
      hn::StoreU(hn::MulAdd(standard, hn::LoadU(d, &norm.gain[i]), hn::LoadU(d, &norm.bias[i])), d,
                 out.row(row) + i);
    }
  }
}

// x Phi(x) = max(x, 0) - |x| Q(|x|), with the normal tail Q by Abramowitz and Stegun, 26.2.17.
void apply_gelu_lanes(Matrix& matrix) {
  constexpr float kSeries[] = {1.330274429F, -1.821255978F, 1.781477937F, -0.356563782F,
                               0.319381530F};
  constexpr float kStretch = 0.2316419F, kDensityAtZero = 0.39894228F;
  const Floats d;
  const auto one = hn::Set(d, 1);
  for (float *value = matrix.row(0), *end = matrix.row(matrix.rows); value < end; value += kLanes) {
    const auto x = hn::LoadU(d, value), size = hn::Abs(x);
    const auto t = hn::Div(one, hn::MulAdd(size, hn::Set(d, kStretch), one));
    auto series = hn::Zero(d);
    for (const float term : kSeries)
      series = hn::MulAdd(series, t, hn::Set(d, term * kDensityAtZero));
    const auto tail = hn::Mul(hn::Mul(series, t), decay(hn::Mul(hn::Mul(x, x), hn::Set(d, -0.5F))));
    hn::StoreU(hn::NegMulAdd(size, tail, hn::Max(x, hn::Zero(d))), d, value);
  }
}

HWY_INLINE float greatest(const float* row, int columns) {
  const Floats d;
  auto top = hn::Load(d, row);
  for (int i = 0; i < columns; i += 2 * kLanes) {
    top = hn::Max(top, hn::Max(hn::Load(d, row + i), hn::Load(d, row + i + kLanes)));
  }
  return hn::GetLane(hn::MaxOfLanes(d, top));
}

// Each step takes all the rows, which hides the latency of their reductions.
void exponentiate_lanes(Matrix& tile, int count, float* sums) {
  const Floats d;
  const int columns = tile.columns;
  float tops[kRowsInTile];
  for (int y = 0; y < kRowsInTile; ++y) std::fill(tile.row(y) + count, tile.row(y + 1), -1e30F);
  for (int y = 0; y < kRowsInTile; ++y) tops[y] = greatest(tile.row(y), columns);
  for (int y = 0; y < kRowsInTile; ++y) {
    float* row = tile.row(y);
    const auto top = hn::Set(d, tops[y]);
    auto sum = hn::Zero(d);
    for (int i = 0; i < columns; i += kLanes) {
      const auto weight = decay(hn::Sub(hn::Load(d, row + i), top));
      hn::Store(weight, d, row + i);
      sum = hn::Add(sum, weight);
    }
    sums[y] = sum_of(sum);
  }
}

}  // namespace changedet::camera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace changedet::camera {

HWY_EXPORT(apply_norm_lanes);
HWY_EXPORT(apply_gelu_lanes);
HWY_EXPORT(exponentiate_lanes);

void apply_norm(const LayerNorm& norm, const Matrix& in, Matrix& out) {
  HWY_DYNAMIC_DISPATCH(apply_norm_lanes)(norm, in, out);
}

void apply_gelu(Matrix& matrix) { HWY_DYNAMIC_DISPATCH(apply_gelu_lanes)(matrix); }

std::array<float, kRowsInTile> exponentiate(Matrix& tile, int count) {
  std::array<float, kRowsInTile> sums{};
  HWY_DYNAMIC_DISPATCH(exponentiate_lanes)(tile, count, sums.data());
  return sums;
}

}  // namespace changedet::camera
#endif
