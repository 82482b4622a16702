// A transformer's layers other than the affine ones, in the widest vectors that the processor has.
#pragma once

#include <array>
#include <vector>

#include "camera/learned/matrix.hpp"

namespace changedet::camera {

struct LayerNorm {
  std::vector<float> gain, bias;
};

void apply_norm(const LayerNorm& norm, const Matrix& in, Matrix& out);
void apply_gelu(Matrix& matrix);

/// Softmax over the first `count` columns of `kRowsInTile` rows, but for the division: it returns
/// the sums.
std::array<float, kRowsInTile> exponentiate(Matrix& tile, int count);

}  // namespace changedet::camera
