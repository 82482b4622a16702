// The hot loops, in the widest vectors that the CPU has. An answer depends only on its own inputs,
// so callers may split a batch among threads as they like.
#pragma once

#include "changedet/core/span.hpp"
#include "changedet/segment/rbf_svm.hpp"

namespace changedet::kernels {

/// `out[i] = svm.decision(row i of queries)`.
void svm_decisions(const RbfSvm& svm, const float* queries, Span<float> out);

}  // namespace changedet::kernels
