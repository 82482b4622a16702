#include "camera/learned/linear.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <type_traits>

#define HWY_WANT_AVX3_DL  // The instruction set that has VNNI.
// A tile's sums are an array of vectors, which those of scalable length cannot be.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/learned/linear.cpp"
#include <hwy/foreach_target.h>
// This comes after foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

// VNNI's two instructions are written in assembly. Highway 1.0.3 has no operation for them, and
// GCC 12 copies each sum twice around their intrinsics.
#undef CHANGEDET_VNNI
#define CHANGEDET_VNNI (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL)

HWY_BEFORE_NAMESPACE();
namespace changedet::camera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kColumnsInTile / 2>;
using Groups = hn::RebindToSigned<Floats>;  // Each lane is a sum, or the factors of one.
using Sums = hn::Vec<Groups>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));

/// The weights of this many outputs lie together, a group of inputs at a time.
constexpr int kPanel = 2 * kLanes;

HWY_INLINE hn::Vec<Groups> rounded(const float* values, float scale) {
  return hn::NearestInt(hn::Mul(hn::LoadU(Floats(), values), hn::Set(Floats(), scale)));
}

/// A kind of product. `prepare` may change a row, and returns what one step of its integers will
/// stand for. `quantise` may reorder them. Both do the same to inputs and to weights.
struct Int16Products {
  using Input = std::int16_t;
  using Weight = std::int16_t;
  static constexpr int kInGroup = 2, kInputOffset = 0;

  static HWY_INLINE float prepare(const float* values, int count) {
    constexpr float kLength = 32000;
    const Floats d;
    auto sum = hn::Zero(d);
    for (int i = 0; i < count; i += 2 * kLanes) {
      const auto a = hn::LoadU(d, values + i), b = hn::LoadU(d, values + i + kLanes);
      sum = hn::Add(sum, hn::MulAdd(a, a, hn::Mul(b, b)));
    }
    return std::sqrt(hn::GetLane(hn::SumOfLanes(d, sum)) + 1e-20F) / kLength;
  }

  static HWY_INLINE void quantise(const float* values, int count, float step,
                                  std::int16_t* integers) {
    const float scale = 1 / step;
    for (int i = 0; i < count; i += 2 * kLanes) {
      store_pairs(rounded(values + i, scale), rounded(values + i + kLanes, scale), integers + i);
    }
  }

  static HWY_INLINE void store_pairs(hn::Vec<Groups> a, hn::Vec<Groups> b, std::int16_t* integers) {
#if HWY_TARGET == HWY_SCALAR
    integers[0] = static_cast<std::int16_t>(a.raw);
    integers[1] = static_cast<std::int16_t>(b.raw);
#else
    const hn::Repartition<std::int16_t, Groups> pairs;
    hn::StoreU(hn::ReorderDemote2To(pairs, a, b), pairs, integers);
#endif
  }

  static HWY_INLINE void add(hn::Vec<Groups> inputs, hn::Vec<Groups> weights, Sums& first,
                             [[maybe_unused]] Sums& second) {
#if CHANGEDET_VNNI
    asm("vpdpwssd %2, %1, %0" : "+v"(first.raw) : "v"(inputs.raw), "v"(weights.raw));
#elif HWY_TARGET == HWY_SCALAR
    first.raw += (inputs.raw >> 16) * (weights.raw >> 16) +
                 static_cast<Input>(inputs.raw) * static_cast<Weight>(weights.raw);
#else
    const hn::Repartition<std::int16_t, Groups> pairs;
    first = hn::ReorderWidenMulAccumulate(Groups(), hn::BitCast(pairs, inputs),
                                          hn::BitCast(pairs, weights), first, second);
#endif
  }

  static HWY_INLINE hn::Vec<Groups> total(Sums first, [[maybe_unused]] Sums second) {
#if CHANGEDET_VNNI || HWY_TARGET == HWY_SCALAR
    return first;
#else
    return hn::RearrangeToOddPlusEven(first, second);
#endif
  }
};

#if CHANGEDET_VNNI

/// The sum of each pair of lanes, and in the lanes of `upper` their difference.
HWY_INLINE hn::Vec<Floats> butterfly(hn::Vec<Floats> own, hn::Vec<Floats> partner,
                                     __mmask16 upper) {
  const __m512 signs = _mm512_mask_blend_ps(upper, _mm512_set1_ps(1), _mm512_set1_ps(-1));
  return hn::MulAdd(own, hn::Vec<Floats>{signs}, partner);
}

/// The Walsh-Hadamard transform of a vector's 16 lanes.
HWY_INLINE hn::Vec<Floats> mix_lanes(hn::Vec<Floats> lanes) {
  lanes = butterfly(lanes, hn::Shuffle2301(lanes), 0xAAAA);
  lanes = butterfly(lanes, hn::Shuffle1032(lanes), 0xCCCC);
  lanes = butterfly(lanes, hn::SwapAdjacentBlocks(lanes), 0xF0F0);
  return butterfly(lanes, hn::ConcatLowerUpper(Floats(), lanes, lanes), 0xFF00);
}

/// Transforms each run of `kVectors` vectors, without normalising. Returns the largest magnitude.
template <int kVectors>
HWY_INLINE float mix_runs(float* values, int count) {
  const Floats d;
  constexpr int kGreaterMagnitude = 0b1011;
  auto largest = hn::Zero(d);
  for (int first = 0; first < count; first += kVectors * kLanes) {
    hn::Vec<Floats> run[kVectors];
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i)
      run[i] = mix_lanes(hn::LoadU(d, values + first + i * kLanes));
#pragma GCC unroll 3
    for (int apart = 1; apart < kVectors; apart *= 2) {
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) {
        if ((i & apart) != 0) continue;
        const auto lower = run[i], upper = run[i | apart];
        run[i] = hn::Add(lower, upper);
        run[i | apart] = hn::Sub(lower, upper);
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) {
      hn::StoreU(run[i], d, values + first + i * kLanes);
    }
#pragma GCC unroll 4
    for (int i = 0; i < kVectors; i += 2) {
      largest = hn::Max(
          largest, hn::Vec<Floats>{_mm512_range_ps(run[i].raw, run[i + 1].raw, kGreaterMagnitude)});
    }
  }
  return hn::GetLane(hn::MaxOfLanes(d, largest));
}

/// VNNI multiplies unsigned bytes by signed ones, so the inputs have an offset.
struct Int8Products {
  using Input = std::uint8_t;
  using Weight = std::int8_t;
  static constexpr int kInGroup = 4, kInputOffset = 128;

  /// The transform takes the longest runs that divide the row.
  static int run_length(int count) { return std::min(count & -count, 8 * kLanes); }

  static HWY_INLINE float prepare(float* values, int count) {
    const int run = run_length(count);
    const float largest = run == 8 * kLanes   ? mix_runs<8>(values, count)
                          : run == 4 * kLanes ? mix_runs<4>(values, count)
                                              : mix_runs<2>(values, count);
    return (largest + 1e-10F) * (1 / (127 * std::sqrt(static_cast<float>(run))));
  }

  template <class Integer>
  static HWY_INLINE void quantise(const float* values, int count, float step, Integer* integers) {
    const float scale = 1 / (step * std::sqrt(static_cast<float>(run_length(count))));
    const auto offset =
        _mm256_set1_epi8(static_cast<char>(std::is_signed_v<Integer> ? 0 : kInputOffset));
    for (int i = 0; i < count; i += 2 * kLanes) {
      const __m512i pairs = _mm512_packs_epi32(rounded(values + i, scale).raw,
                                               rounded(values + i + kLanes, scale).raw);
      const __m256i bytes = _mm256_add_epi8(_mm512_maskz_cvtepi16_epi8(~0U, pairs), offset);
      std::memcpy(integers + i, &bytes, sizeof bytes);
    }
  }

  static HWY_INLINE void add(hn::Vec<Groups> inputs, hn::Vec<Groups> weights, Sums& first,
                             [[maybe_unused]] Sums& second) {
    asm("vpdpbusd %2, %1, %0" : "+v"(first.raw) : "v"(inputs.raw), "v"(weights.raw));
  }

  static HWY_INLINE hn::Vec<Groups> total(Sums first, [[maybe_unused]] Sums second) {
    return first;
  }
};

#else
using Int8Products = Int16Products;  // Without VNNI, bytes are no faster.
#endif

/// Of `kRowsInTile` rows. Preparing all first hides the latency of their reductions.
template <class Products, class Integer>
HWY_INLINE void quantise_tile(float* rows, int columns, Integer* integers, float* steps) {
  for (int i = 0; i < kRowsInTile; ++i) steps[i] = Products::prepare(rows + i * columns, columns);
  for (int i = 0; i < kRowsInTile; ++i) {
    Products::quantise(rows + i * columns, columns, steps[i], integers + i * columns);
  }
}

template <class Products>
void store_weights(const typename Products::Weight* integers, int output, Linear& layer) {
  const std::ptrdiff_t groups = layer.inputs / Products::kInGroup;
  layer.first_sums[output] =
      -Products::kInputOffset * std::accumulate(integers, integers + layer.inputs, 0);
  const int lane = output % kPanel;
  std::int32_t* slot = &layer.weights[(output - lane) * groups + lane];
  for (std::ptrdiff_t i = 0; i < groups; ++i, integers += Products::kInGroup) {
    std::memcpy(slot + i * kPanel, integers, sizeof *slot);
  }
}

template <class Products>
void pack_weights(Matrix& weights, Linear& layer) {
  const std::size_t size =
      static_cast<std::size_t>(layer.outputs) * layer.inputs / Products::kInGroup;
  layer.weights = aligned_array<std::int32_t>(size);
  std::fill_n(layer.weights.get(), size, 0);
  std::vector<typename Products::Weight> integers(kRowsInTile * layer.inputs);
  float steps[kRowsInTile];
  for (int first = 0; first < weights.rows; first += kRowsInTile) {
    quantise_tile<Products>(weights.row(first), layer.inputs, integers.data(), steps);
    for (int i = 0; i < std::min(kRowsInTile, layer.outputs - first); ++i) {
      layer.scales[first + i] = steps[i];
      store_weights<Products>(&integers[i * layer.inputs], first + i, layer);
    }
  }
}

/// The dot products of `kRowsInTile` rows and the panel from `column` on. With any more in this
/// function, GCC spills the sums to memory.
template <class Products>
HWY_NOINLINE void multiply_tile(const Linear& layer, int column,
                                const typename Products::Input* rows, std::int32_t* products) {
  const Groups g;
  const std::ptrdiff_t inputs = layer.inputs;
  const std::int32_t* panel = &layer.weights[column * (inputs / Products::kInGroup)];
  Sums first[2 * kRowsInTile], second[2 * kRowsInTile];  // x86 has no use for `second`.
#pragma GCC unroll 12
  for (int i = 0; i < 2 * kRowsInTile; ++i) {
    first[i] = second[i] = hn::Zero(g);
    if (Products::kInputOffset != 0) {
      first[i] = hn::LoadU(g, &layer.first_sums[column + i % 2 * kLanes]);
    }
  }
  for (std::ptrdiff_t k = 0; k < inputs; k += Products::kInGroup, panel += kPanel) {
    const auto left = hn::Load(g, panel), right = hn::Load(g, panel + kLanes);
#pragma GCC unroll 6
    for (int row = 0; row < kRowsInTile; ++row) {
      std::int32_t group = 0;
      std::memcpy(&group, rows + row * inputs + k, sizeof group);
      Products::add(hn::Set(g, group), left, first[2 * row], second[2 * row]);
      Products::add(hn::Set(g, group), right, first[2 * row + 1], second[2 * row + 1]);
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < 2 * kRowsInTile; ++i) {
    hn::Store(Products::total(first[i], second[i]), g, products + i * kLanes);
  }
}

HWY_INLINE void scale_tile(const Linear& layer, int column, const std::int32_t* products,
                           const float* steps, float* out) {
  const Floats d;
  const std::ptrdiff_t outputs = layer.outputs;
  for (int x = 0; x < kPanel; x += kLanes) {
    const auto scales = hn::LoadU(d, &layer.scales[column + x]);
    const auto bias = hn::LoadU(d, &layer.bias[column + x]);
    for (int y = 0; y < kRowsInTile; ++y) {
      const auto product = hn::ConvertTo(d, hn::Load(Groups(), products + y * kPanel + x));
      const auto scale = hn::Mul(scales, hn::Set(d, steps[y]));
      hn::Store(hn::MulAdd(product, scale, bias), d, out + y * outputs + column + x);
    }
  }
}

template <class Value>
Value* at_least(std::size_t size, std::vector<Value>& buffer) {
  if (buffer.size() < size) buffer.resize(size);
  return buffer.data();
}

template <class Products>
void multiply(const Linear& layer, Matrix& in, Matrix& out) {
  const std::ptrdiff_t inputs = layer.inputs;
  // Kept, since attention makes thousands of small products.
  thread_local std::vector<typename Products::Input> kept_integers;
  thread_local std::vector<float> kept_steps;
  auto* integers = at_least(in.size(), kept_integers);
  float* steps = at_least(in.rows, kept_steps);
  for (int row = 0; row < in.rows; row += kRowsInTile) {
    quantise_tile<Products>(in.row(row), layer.inputs, &integers[row * inputs], &steps[row]);
  }
  HWY_ALIGN std::int32_t products[kRowsInTile * kPanel];
  for (int column = 0; column < layer.outputs; column += kPanel) {
    for (int row = 0; row < in.rows; row += kRowsInTile) {
      multiply_tile<Products>(layer, column, &integers[row * inputs], products);
      scale_tile(layer, column, products, &steps[row], out.row(row));
    }
  }
}

void pack_weights_lanes(Matrix& weights, Linear& layer) {
  if (layer.precision == Precision::int8) return pack_weights<Int8Products>(weights, layer);
  pack_weights<Int16Products>(weights, layer);
}

void apply_linear_lanes(const Linear& layer, Matrix& in, Matrix& out) {
  if (layer.precision == Precision::int8) return multiply<Int8Products>(layer, in, out);
  multiply<Int16Products>(layer, in, out);
}

}  // namespace changedet::camera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace changedet::camera {

HWY_EXPORT(pack_weights_lanes);
HWY_EXPORT(apply_linear_lanes);

Linear pack_linear(Matrix weights, int outputs, Precision least) {
  Linear layer;
  layer.outputs = round_up(outputs, kColumnsInTile);
  layer.inputs = weights.columns;
  layer.precision = least;
  layer.first_sums.resize(layer.outputs);
  layer.scales.resize(layer.outputs);
  layer.bias.resize(layer.outputs);
  HWY_DYNAMIC_DISPATCH(pack_weights_lanes)(weights, layer);
  return layer;
}

void apply_linear(const Linear& layer, Matrix& in, Matrix& out) {
  HWY_DYNAMIC_DISPATCH(apply_linear_lanes)(layer, in, out);
}

}  // namespace changedet::camera
#endif
