// The cloud readers: PCD, PLY, .bin, LAS, XYZ and PTS.
#include "fuzz/fuzz.hpp"
#include "io/clouds/cloud.hpp"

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
    [](std::string_view bytes) { expect(is_finite(io::parse_las(bytes, 100'000).origin)); },
    [](std::string_view text) { check_cloud(io::parse_xyz(text, limits::kPointsPerCloud), text); },
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return run_one(kCloudParsers, data, size);
}

}  // namespace changedet::fuzz
