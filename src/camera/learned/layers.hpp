// A transformer's arithmetic, in the widest vectors that the processor has.
//
// Products are taken in 16-bit integers, of which a processor multiplies twice as many at once as
// of floats. Each row and column is scaled to a length just under 2^15. So no value overflows 16
// bits, no dot product overflows 32 (Cauchy-Schwarz), and nothing needs calibrating.
#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "changedet/core/span.hpp"

namespace changedet::camera {

inline constexpr int kRowsInTile = 6, kColumnsInTile = 32;

constexpr int round_up(int value, int step) { return (value + step - 1) / step * step; }

/// Floats, row by row, padded with zeros to whole tiles.
struct Matrix {
  int rows = 0, columns = 0;
  std::vector<float> values;

  Matrix(int least_rows, int least_columns)
      : rows(round_up(least_rows, kRowsInTile)),
        columns(round_up(least_columns, kColumnsInTile)),
        values(static_cast<std::size_t>(rows) * columns) {}

  float* row(int i) { return values.data() + static_cast<std::ptrdiff_t>(i) * columns; }
  const float* row(int i) const { return values.data() + static_cast<std::ptrdiff_t>(i) * columns; }
};

/// Borrowed weights: that from input i to output o is `values[o * output_step + i * input_step]`.
struct WeightsView {
  const float* values = nullptr;
  int outputs = 0, inputs = 0;
  std::ptrdiff_t output_step = 0, input_step = 1;
};

/// An affine layer, padded to whole tiles and laid out for the instruction set in use.
struct Linear {
  int outputs = 0, inputs = 0;
  hwy::AlignedFreeUniquePtr<std::int16_t[]> weights;
  std::vector<float> scales, bias;  ///< For each output.
};

struct LayerNorm {
  std::vector<float> gain, bias;
};

/// Its bias is zero.
Linear pack_linear(const WeightsView& weights);

/// `in` has the layer's inputs as columns. `out` has as many rows, and the outputs as columns.
void apply_linear(const Linear& layer, const Matrix& in, Matrix& out);

void apply_norm(const LayerNorm& norm, const Matrix& in, Matrix& out);
void apply_gelu(Matrix& matrix);

/// Softmax over the first `count` of a row of a `Matrix`, but for the division: it returns the sum.
float exponentiate(Span<float> row, int count);

}  // namespace changedet::camera
