// The cloud readers: PCD, PLY and the three .bin layouts.
#include "fuzz/fuzz.hpp"
#include "io/cloud.hpp"

namespace changedet::fuzz {
namespace {

void check_cloud(const io::Cloud& cloud, std::string_view bytes) {
  expect(is_finite(cloud.origin));
  expect(cloud.points.size() <= 30 * bytes.size());  // Three bytes a point, at LZF's best ratio.
}

template <io::BinLayout kLayout>
void read_bin(std::string_view bytes) {
  check_cloud(io::parse_bin(bytes, kLayout, limits::kPointsPerScan), bytes);
}

constexpr Parser kCloudParsers[] = {
    [](std::string_view bytes) {
      check_cloud(io::parse_pcd(bytes, limits::kPointsPerCloud), bytes);
    },
    [](std::string_view bytes) {
      check_cloud(io::parse_ply(bytes, limits::kPointsPerCloud), bytes);
    },
    read_bin<io::BinLayout::automatic>,
    read_bin<io::BinLayout::nclt>,
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return run_one(kCloudParsers, data, size);
}

}  // namespace changedet::fuzz
