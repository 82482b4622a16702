#include "camera/recognition/signatures.hpp"

#define HWY_WANT_AVX3_DL  // The instruction set that counts bits in vectors.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/recognition/signatures.cpp"
#include <hwy/foreach_target.h>
// This comes after foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace changedet::camera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

int signature_dot_lanes(const signature::Grid& grid, const std::uint64_t* nonzero,
                        const std::uint64_t* negative) {
  static_assert(signature::kLines % 8 == 0);
  const hn::CappedTag<std::uint64_t, 8> d;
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

HWY_EXPORT(signature_dot_lanes);

int fast_signature_dot(const signature::Grid& grid, const std::uint64_t* nonzero,
                       const std::uint64_t* negative) {
  return HWY_DYNAMIC_DISPATCH(signature_dot_lanes)(grid, nonzero, negative);
}

}  // namespace changedet::camera
#endif
