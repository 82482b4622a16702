// A surfel rounded to the precision that every format stores. The formats differ in their layout.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "changedet/core/bytes.hpp"
#include "changedet/voxel/surfel.hpp"

namespace changedet::lidar {

inline constexpr int kMaxKey = 1 << 30;  ///< Leaves room to add and subtract keys.

/// Keeps 3 bits of x and y, 4 of z and of intensity, and 5 of each colour.
struct VoxelCode {
  static constexpr int kColoured = 64;

  std::uint8_t across = 0;  ///< x, y and `kColoured`, from the lowest bit.
  std::uint8_t up = 0;      ///< z, then intensity.
  Rgb colour;

  static VoxelCode of(const Voxel& v) {
    const auto byte = [](int value) { return static_cast<std::uint8_t>(value); };
    VoxelCode code{byte(v.offset.x >> 5 | v.offset.y >> 5 << 3 | (v.coloured ? kColoured : 0)),
                   byte(v.offset.z >> 4 | (v.intensity + 16) / 17 << 4),
                   {}};
    if (v.coloured)
      code.colour = {byte(v.colour.r >> 3), byte(v.colour.g >> 3), byte(v.colour.b >> 3)};
    return code;
  }

  bool coloured() const { return (across & kColoured) != 0; }

  void restore(Voxel& v) const {
    const auto byte = [](int value) { return static_cast<std::uint8_t>(value); };
    const int rank = up >> 4;
    v.offset = {byte((across & 7) * 32 + 16), byte((across >> 3 & 7) * 32 + 16),
                byte((up & 15) * 16 + 8)};
    v.intensity = byte(std::max(rank * 17 - 8, 0));
    v.coloured = coloured();
    if (v.coloured)
      v.colour = {byte(colour.r * 8 + 4), byte(colour.g * 8 + 4), byte(colour.b * 8 + 4)};
  }
};

/// Voxels with no prediction, as accepted changes and the tiles of formats 1 and 2 keep them.
struct VoxelPlanes {
  Bytes across, up, colours;

  void add(const VoxelCode& code) {
    across.push_back(code.across);
    up.push_back(code.up);
    if (code.coloured())
      colours.insert(colours.end(), {code.colour.r, code.colour.g, code.colour.b});
  }

  VoxelCode at(std::size_t i, ByteReader& colour_reader) const {
    VoxelCode code{across[i], up[i], {}};
    if (code.coloured()) code.colour = colour_reader.get<Rgb>();
    return code;
  }

  void write(ByteWriter& writer) const {
    for (const Bytes* plane : {&across, &up, &colours}) writer.put_all(*plane);
  }

  static VoxelPlanes read(ByteReader& reader) {
    VoxelPlanes planes{reader.get_all<std::uint8_t>(), reader.get_all<std::uint8_t>(),
                       reader.get_all<std::uint8_t>()};
    reader.require(planes.across.size() == planes.up.size());
    return planes;
  }
};

/// Sixteen counts that are exact while small, and then grow by about a third.
inline constexpr std::array<std::uint8_t, 16> kCountLevels{0,  1,  2,  3,  4,  6,  8,   11,
                                                           15, 20, 28, 40, 60, 90, 150, 255};

/// The nearest level to each count. A tie goes up.
inline constexpr auto kLevelOfCount = [] {
  std::array<std::uint8_t, 256> levels{};
  std::uint8_t level = 0;
  for (int count = 0; count < 256; ++count) {
    if (level < 15 && kCountLevels[level + 1] - count <= count - kCountLevels[level]) ++level;
    levels[count] = level;
  }
  return levels;
}();

/// A direction folded onto a square, whose 63 steps a side hold the six axes exactly.
struct Octahedral {
  static constexpr int kSide = 64;

  std::uint8_t u = 0, v = 0;  ///< Each is below `kSide`.

  static Octahedral of(const Vec3f& axis) {
    const Vec3f flat =
        folded(axis / (std::abs(axis.x) + std::abs(axis.y) + std::abs(axis.z) + 1e-9F));
    const auto step = [](float at) {
      return static_cast<std::uint8_t>(floor_to_int((at + 1) * kHalf + 0.5F));
    };
    return {step(flat.x), step(flat.y)};
  }

  Direction direction() const {
    static const auto directions = all_directions();
    return directions[v * kSide + u];
  }

 private:
  static constexpr float kHalf = 31;

  static Vec3f folded(const Vec3f& p) {
    if (p.z >= 0) return p;
    return {std::copysign(1 - std::abs(p.y), p.x), std::copysign(1 - std::abs(p.x), p.y), p.z};
  }

  static std::array<Direction, std::size_t{kSide} * kSide> all_directions() {
    std::array<Direction, std::size_t{kSide} * kSide> directions;
    const auto at = [](int step) { return static_cast<float>(step) / kHalf - 1; };
    for (int i = 0; i < kSide * kSide; ++i) {
      const float x = at(i % kSide), y = at(i / kSide);
      const Vec3f axis = folded({x, y, 1 - std::abs(x) - std::abs(y)});
      directions[i] = Direction(axis / norm(axis));
    }
    return directions;
  }
};

struct SurfelCode {
  static constexpr int kFormBits = 3, kTwoSided = 4, kOptional = 8;

  VoxelCode voxel;
  std::uint8_t hits = 0, passes = 0, brackets = 0, nearest = 0, farthest = 0;  ///< Levels.
  std::uint8_t flags = 0;  ///< The form, `kTwoSided` and `kOptional`.
  bool frozen = false;
  Octahedral axis;

  static SurfelCode of(const Surfel& surfel) {
    SurfelCode code;
    code.voxel = VoxelCode::of(surfel.voxel);
    code.hits = kLevelOfCount[surfel.own.hits];
    code.passes = kLevelOfCount[surfel.own.passes];
    code.brackets = kLevelOfCount[surfel.own.brackets];
    code.nearest = kLevelOfCount[surfel.nearest];
    code.farthest = kLevelOfCount[surfel.farthest];
    code.flags = static_cast<int>(surfel.form) | (surfel.two_sided ? kTwoSided : 0) |
                 (surfel.optional ? kOptional : 0);
    code.frozen = surfel.frozen;
    code.axis = Octahedral::of(surfel.axis.get());
    return code;
  }

  Form form() const { return static_cast<Form>(flags & kFormBits); }

  /// Sets all that is stored of a surfel but its key.
  [[gnu::always_inline]] void restore(Surfel& surfel) const {
    // No count can be higher, and another hit would wrap it.
    const auto count_at = [](int level) {
      return std::min<std::uint8_t>(kCountLevels[level], RayCounts::kMemory);
    };
    voxel.restore(surfel.voxel);
    surfel.own = {count_at(hits), count_at(passes), kCountLevels[brackets], 0};
    surfel.samples = std::max<std::uint8_t>(count_at(hits), 1);
    surfel.nearest = kCountLevels[nearest];
    surfel.farthest = kCountLevels[farthest];
    surfel.form = form();
    surfel.two_sided = (flags & kTwoSided) != 0;
    surfel.optional = (flags & kOptional) != 0;
    surfel.frozen = frozen;
    surfel.to_sensor = surfel.axis = axis.direction();
  }
};

}  // namespace changedet::lidar
