#include "pipeline/camera/words/bit_kernels.hpp"

#define HWY_WANT_AVX3_DL  // The instruction set that counts bits in vectors.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pipeline/camera/words/bit_kernels.cpp"
#include <hwy/foreach_target.h>
// This comes after foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace changedet::camera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using BitLanes = hn::CappedTag<std::uint64_t, 8>;

void hamming_lanes(const words::Descriptor& query, words::Descriptors others, std::uint16_t* bits) {
  const BitLanes d;
  const hn::Rebind<std::uint16_t, BitLanes> narrow;
  const auto q0 = hn::Set(d, query[0]), q1 = hn::Set(d, query[1]);
  const auto q2 = hn::Set(d, query[2]), q3 = hn::Set(d, query[3]);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= others.size(); i += hn::Lanes(d)) {
    hn::Vec<BitLanes> v0, v1, v2, v3;
    hn::LoadInterleaved4(d, others[i].data(), v0, v1, v2, v3);
    const auto low =
        hn::Add(hn::PopulationCount(hn::Xor(v0, q0)), hn::PopulationCount(hn::Xor(v1, q1)));
    const auto high =
        hn::Add(hn::PopulationCount(hn::Xor(v2, q2)), hn::PopulationCount(hn::Xor(v3, q3)));
    hn::StoreU(hn::TruncateTo(narrow, hn::Add(low, high)), narrow, bits + i);
  }
  for (; i < others.size(); ++i) {
    bits[i] = static_cast<std::uint16_t>(words::hamming(query, others[i]));
  }
}

int signature_dot_lanes(const signature::Grid& grid, const std::uint64_t* nonzero,
                        const std::uint64_t* negative) {
  static_assert(signature::kLines % 8 == 0);
  const BitLanes d;
  auto shared = hn::Zero(d), opposed = hn::Zero(d);
  for (std::size_t i = 0; i < signature::kLines; i += hn::Lanes(d)) {
    const auto both = hn::And(hn::LoadU(d, &grid.nonzero[i]), hn::LoadU(d, nonzero + i));
    const auto differ = hn::Xor(hn::LoadU(d, &grid.negative[i]), hn::LoadU(d, negative + i));
    shared = hn::Add(shared, hn::PopulationCount(both));
    opposed = hn::Add(opposed, hn::PopulationCount(hn::And(both, differ)));
  }
  const auto products = hn::Sub(shared, hn::Add(opposed, opposed));
  return static_cast<int>(hn::GetLane(hn::SumOfLanes(d, products)));
}

}  // namespace changedet::camera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace changedet::camera {

HWY_EXPORT(hamming_lanes);
HWY_EXPORT(signature_dot_lanes);

void fast_hamming(const words::Descriptor& query, words::Descriptors others, std::uint16_t* bits) {
  HWY_DYNAMIC_DISPATCH(hamming_lanes)(query, others, bits);
}

int fast_signature_dot(const signature::Grid& grid, const std::uint64_t* nonzero,
                       const std::uint64_t* negative) {
  return HWY_DYNAMIC_DISPATCH(signature_dot_lanes)(grid, nonzero, negative);
}

}  // namespace changedet::camera
#endif
