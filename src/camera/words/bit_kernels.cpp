#include "camera/words/bit_kernels.hpp"

#define HWY_WANT_AVX3_DL  // The instruction set that counts bits in vectors.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/words/bit_kernels.cpp"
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

}  // namespace changedet::camera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace changedet::camera {

HWY_EXPORT(hamming_lanes);

void fast_hamming(const words::Descriptor& query, words::Descriptors others, std::uint16_t* bits) {
  HWY_DYNAMIC_DISPATCH(hamming_lanes)(query, others, bits);
}

}  // namespace changedet::camera
#endif
