// Affine layers, whose products are taken in integers. Nothing needs calibrating.
//
// In 16 bits, each row and column is scaled to a length just under 2^15. So no value overflows 16
// bits, and no dot product overflows 32 (Cauchy-Schwarz).
//
// In 8 bits, each is scaled by its largest value. A transformer has a few very large ones, which
// would leave no levels for the rest. So both factors are first turned by one Walsh-Hadamard
// transform, which spreads those out and keeps the dot product.
#pragma once

#include <cstdint>
#include <vector>

#include "camera/learned/matrix.hpp"

namespace changedet::camera {

/// The fewest bits that will do. 8 are used only where the processor has dot products of bytes.
enum class Precision { int8, int16 };

/// Padded to whole tiles, and laid out for the instruction set in use.
struct Linear {
  int outputs = 0, inputs = 0;
  Precision precision = Precision::int16;
  hwy::AlignedFreeUniquePtr<std::int32_t[]> weights;  ///< Each holds those of 2 or 4 inputs.
  std::vector<std::int32_t> first_sums;               ///< For each output, as are the next two.
  std::vector<float> scales, bias;
};

/// `weights` has a row for each output, and zeros as padding. The bias is zero.
Linear pack_linear(Matrix weights, int outputs, Precision least);

/// `in` has the layer's inputs as columns, and is overwritten. `out` has as many rows, and the
/// outputs as columns.
void apply_linear(const Linear& layer, Matrix& in, Matrix& out);

}  // namespace changedet::camera
