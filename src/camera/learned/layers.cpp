#include "camera/learned/layers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>

// A tile's sums are an array of vectors, which those of scalable length cannot be.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/learned/layers.cpp"
#include <hwy/foreach_target.h>
// These come after foreach_target.h, which includes this file again for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace changedet::camera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kColumnsInTile / 2>;
using Sums = hn::RebindToSigned<Floats>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));

/// The weights of this many outputs lie together, two inputs at a time.
constexpr int kPanel = 2 * kLanes;

HWY_INLINE float sum_of(hn::Vec<Floats> lanes) {
  return hn::GetLane(hn::SumOfLanes(Floats(), lanes));
}

/// Of values up to 0. The floor keeps the squares of the results from being denormal.
HWY_INLINE hn::Vec<Floats> decay(hn::Vec<Floats> exponent) {
  return hn::Exp(Floats(), hn::Max(exponent, hn::Set(Floats(), -30)));
}

/// Returns what one step of the integers stands for.
float quantise(const float* values, int count, std::int16_t* integers) {
  constexpr float kLength = 32000;
  const Floats d;
  const hn::Rebind<std::int16_t, Floats> narrow;
  auto even = hn::Zero(d), odd = hn::Zero(d);
  for (int i = 0; i < count; i += 2 * kLanes) {
    const auto a = hn::LoadU(d, values + i), b = hn::LoadU(d, values + i + kLanes);
    even = hn::MulAdd(a, a, even);
    odd = hn::MulAdd(b, b, odd);
  }
  const float step = std::sqrt(sum_of(hn::Add(even, odd)) + 1e-20F) / kLength;
  const auto scale = hn::Set(d, 1 / step);
  for (int i = 0; i < count; i += kLanes) {
    const auto rounded = hn::NearestInt(hn::Mul(hn::LoadU(d, values + i), scale));
    hn::StoreU(hn::DemoteTo(narrow, rounded), narrow, integers + i);
  }
  return step;
}

Linear pack_linear_lanes(const WeightsView& view) {
  Linear layer;
  layer.outputs = round_up(view.outputs, kColumnsInTile);
  layer.inputs = round_up(view.inputs, kColumnsInTile);
  const std::size_t size = static_cast<std::size_t>(layer.outputs) * layer.inputs;
  layer.weights = hwy::AllocateAligned<std::int16_t>(size);
  if (!layer.weights) throw std::bad_alloc();
  std::fill_n(layer.weights.get(), size, 0);
  layer.scales.resize(layer.outputs);
  layer.bias.resize(layer.outputs);
  std::vector<float> column(layer.inputs);
  std::vector<std::int16_t> integers(layer.inputs);
  for (int output = 0; output < view.outputs; ++output) {
    const float* source = view.values + output * view.output_step;
    for (int i = 0; i < view.inputs; ++i) column[i] = source[i * view.input_step];
    layer.scales[output] = quantise(column.data(), layer.inputs, integers.data());
    const int lane = output % kPanel;
    std::int16_t* slot = &layer.weights[(output - lane) * layer.inputs + 2 * lane];
    for (int i = 0; i < layer.inputs; i += 2) std::memcpy(slot + i * kPanel, &integers[i], 4);
  }
  return layer;
}

/// The dot products of `kRowsInTile` rows and one panel.
HWY_NOINLINE void multiply_tile(const std::int16_t* rows, const std::int16_t* panel,
                                std::ptrdiff_t inputs, std::int32_t* products) {
#if HWY_TARGET == HWY_SCALAR
  for (int i = 0; i < kRowsInTile * kPanel; ++i) {
    const std::int16_t *a = rows + i / kPanel * inputs, *b = panel + i % kPanel * 2;
    products[i] = 0;
    for (std::ptrdiff_t k = 0; k < inputs; ++k) products[i] += a[k] * b[k / 2 * 2 * kPanel + k % 2];
  }
#else
  const Sums d;
  const hn::Repartition<std::int16_t, Sums> pairs;
  hn::Vec<Sums> first[2 * kRowsInTile], second[2 * kRowsInTile];  // x86 has no use for `second`.
#pragma GCC unroll 12
  for (int i = 0; i < 2 * kRowsInTile; ++i) first[i] = second[i] = hn::Zero(d);
  for (std::ptrdiff_t k = 0; k < inputs; k += 2, panel += 2 * kPanel) {
    const auto left = hn::Load(pairs, panel), right = hn::Load(pairs, panel + kPanel);
#pragma GCC unroll 6
    for (int i = 0; i < 2 * kRowsInTile; i += 2) {
      std::int32_t pair = 0;
      std::memcpy(&pair, rows + i / 2 * inputs + k, sizeof pair);
      const auto value = hn::BitCast(pairs, hn::Set(d, pair));
      first[i] = hn::ReorderWidenMulAccumulate(d, value, left, first[i], second[i]);
      first[i + 1] = hn::ReorderWidenMulAccumulate(d, value, right, first[i + 1], second[i + 1]);
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < 2 * kRowsInTile; ++i) {
    hn::StoreU(hn::RearrangeToOddPlusEven(first[i], second[i]), d, products + i * kLanes);
  }
#endif
}

void apply_linear_lanes(const Linear& layer, const Matrix& in, Matrix& out) {
  const Floats d;
  const std::ptrdiff_t inputs = layer.inputs;
  std::vector<std::int16_t> integers(in.values.size());
  std::vector<float> steps(in.rows);
  for (int i = 0; i < in.rows; ++i) {
    steps[i] = quantise(in.row(i), layer.inputs, &integers[i * inputs]);
  }
  HWY_ALIGN std::int32_t products[kRowsInTile * kPanel];
  for (int column = 0; column < layer.outputs; column += kPanel) {
    for (int row = 0; row < in.rows; row += kRowsInTile) {
      multiply_tile(&integers[row * inputs], &layer.weights[column * inputs], inputs, products);
      for (int x = 0; x < kPanel; x += kLanes) {
        const auto scales = hn::LoadU(d, &layer.scales[column + x]);
        const auto bias = hn::LoadU(d, &layer.bias[column + x]);
        for (int y = 0; y < kRowsInTile; ++y) {
          const auto product = hn::ConvertTo(d, hn::Load(Sums(), products + y * kPanel + x));
          const auto scale = hn::Mul(scales, hn::Set(d, steps[row + y]));
          hn::StoreU(hn::MulAdd(product, scale, bias), d, out.row(row + y) + column + x);
        }
      }
    }
  }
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
  for (std::size_t i = 0; i < matrix.values.size(); i += kLanes) {
    const auto x = hn::LoadU(d, &matrix.values[i]), size = hn::Abs(x);
    const auto t = hn::Div(one, hn::MulAdd(size, hn::Set(d, kStretch), one));
    auto series = hn::Zero(d);
    for (const float term : kSeries)
      series = hn::MulAdd(series, t, hn::Set(d, term * kDensityAtZero));
    const auto tail = hn::Mul(hn::Mul(series, t), decay(hn::Mul(hn::Mul(x, x), hn::Set(d, -0.5F))));
    hn::StoreU(hn::NegMulAdd(size, tail, hn::Max(x, hn::Zero(d))), d, &matrix.values[i]);
  }
}

float exponentiate_lanes(Span<float> row, int count) {
  const Floats d;
  std::fill(row.begin() + count, row.end(), -1e30F);
  auto top = hn::LoadU(d, row.data()), sum = hn::Zero(d);
  for (std::size_t i = 0; i < row.size(); i += kLanes) top = hn::Max(top, hn::LoadU(d, &row[i]));
  top = hn::MaxOfLanes(d, top);
  for (std::size_t i = 0; i < row.size(); i += kLanes) {
    const auto weight = decay(hn::Sub(hn::LoadU(d, &row[i]), top));
    hn::StoreU(weight, d, &row[i]);
    sum = hn::Add(sum, weight);
  }
  return sum_of(sum);
}

}  // namespace changedet::camera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace changedet::camera {

HWY_EXPORT(pack_linear_lanes);
HWY_EXPORT(apply_linear_lanes);
HWY_EXPORT(apply_norm_lanes);
HWY_EXPORT(apply_gelu_lanes);
HWY_EXPORT(exponentiate_lanes);

Linear pack_linear(const WeightsView& weights) {
  return HWY_DYNAMIC_DISPATCH(pack_linear_lanes)(weights);
}

void apply_linear(const Linear& layer, const Matrix& in, Matrix& out) {
  HWY_DYNAMIC_DISPATCH(apply_linear_lanes)(layer, in, out);
}

void apply_norm(const LayerNorm& norm, const Matrix& in, Matrix& out) {
  HWY_DYNAMIC_DISPATCH(apply_norm_lanes)(norm, in, out);
}

void apply_gelu(Matrix& matrix) { HWY_DYNAMIC_DISPATCH(apply_gelu_lanes)(matrix); }

float exponentiate(Span<float> row, int count) {
  return HWY_DYNAMIC_DISPATCH(exponentiate_lanes)(row, count);
}

}  // namespace changedet::camera
#endif
