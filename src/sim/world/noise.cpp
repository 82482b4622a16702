#include "sim/world/noise.hpp"

#include "changedet/core/random.hpp"

namespace changedet::sim {
namespace {

int floor_to_int(float v) {
  const int truncated = static_cast<int>(v);
  return truncated - static_cast<int>(v < static_cast<float>(truncated));
}

float lattice(std::int64_t x, std::int64_t y, std::int64_t z) {
  const auto key = static_cast<std::uint64_t>(x * 73856093 + y * 19349663111 + z * 834927911117);
  return static_cast<float>(static_cast<int>(scramble(key) >> 40)) * 0x1p-24F;
}

float eased(float a, float b, float t) { return a + (b - a) * t * t * (3 - 2 * t); }

}  // namespace

float cell_noise(const Vec3f& p) {
  return lattice(floor_to_int(p.x), floor_to_int(p.y), floor_to_int(p.z));
}

float smooth_noise(const Vec3f& p) {
  const Vec3i c{floor_to_int(p.x), floor_to_int(p.y), floor_to_int(p.z)};
  const Vec3f f = p - c.cast<float>();
  const auto line = [&](int y, int z) {
    return eased(lattice(c.x, y, z), lattice(c.x + 1, y, z), f.x);
  };
  const auto plane = [&](int z) { return eased(line(c.y, z), line(c.y + 1, z), f.y); };
  return eased(plane(c.z), plane(c.z + 1), f.z);
}

}  // namespace changedet::sim
