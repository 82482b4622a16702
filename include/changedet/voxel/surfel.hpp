// A surfel is all that a visit knows of one voxel: its mean, its shape, and both visits' counts.
#pragma once

#include <cmath>
#include <cstdint>

#include "changedet/voxel/counts.hpp"
#include "changedet/voxel/voxel.hpp"

namespace changedet {

/// A unit vector in three bytes.
class Direction {
 public:
  Direction() = default;
  explicit Direction(const Vec3f& unit) : packed_{pack(unit.x), pack(unit.y), pack(unit.z)} {}

  Vec3f get() const { return packed_.cast<float>() * (1 / kScale); }

 private:
  static constexpr float kScale = 127;
  static std::int8_t pack(float value) {
    return static_cast<std::int8_t>(floor_to_int(value * kScale + 0.5F));
  }

  Vec3<std::int8_t> packed_;
};

/// The shape of the voxels around a surfel. The values are pinned: they are stored.
enum class Form : std::uint8_t {
  lone,       ///< Too few to tell.
  thin,       ///< A pole, a wire, or one ring of a sparse lidar. The axis runs along it.
  flat,       ///< The axis is its normal, on the side that was seen.
  scattered,  ///< A corner, something small and round, or foliage. The axis is a rough normal.
};

struct Surfel {
  /// Ranges are kept in steps of this many voxels.
  static constexpr float kRangeStep = 2;
  static constexpr std::uint8_t kAnyRange = UINT8_MAX;  ///< It was not seen from a known place.

  VoxelKey key;
  Voxel voxel;
  Direction axis;
  Direction to_sensor;  ///< At the last hit.
  Form form = Form::lone;
  std::uint8_t nearest = UINT8_MAX, farthest = 0;  ///< The ranges from which it was hit.
  std::uint8_t samples = 0;                        ///< Scans with points in it. It wraps to 128.
  RayCounts own;                                   ///< By its own visit, since the first hit.
  RayCounts other;                                 ///< By the visit that it is compared with.
  std::uint8_t earlier_passes = 0;                 ///< By its own visit, before the first hit.

  bool two_sided : 1;   ///< Seen from both sides, or from an unknown one.
  bool carried : 1;     ///< Its hits were all of something that travels with the sensor.
  bool frozen : 1;      ///< Of an earlier drive than the one that is extending the map.
  bool optional : 1;    ///< Accepted as normal whether it is there or not.
  bool recoloured : 1;  ///< Both visits hit it, and saw different hues.

  std::uint32_t last_scan = 0;  ///< The drive's last to hit it or, for the map's, to count it.

  Surfel() : two_sided(false), carried(false), frozen(false), optional(false), recoloured(false) {}

  /// Whether a sensor in the direction `towards` is on the side that was seen.
  bool faces(const Vec3f& towards) const {
    return form != Form::flat || two_sided || dot(axis.get(), towards) >= 0;
  }

  /// Takes in one scan's mean of this voxel. `ray` runs from it to the sensor, in voxels.
  void add_sample(const Voxel& sample, const Vec3f& ray) {
    constexpr float kClearlyBehind = 0.3F;  // The sine of the angle to the plane.
    const float range = norm(ray);
    const Vec3f towards = ray / std::max(range, 1.0F);
    if (form == Form::flat && dot(axis.get(), towards) < -kClearlyBehind) two_sided = true;
    to_sensor = Direction(towards);
    const auto steps =
        static_cast<std::uint8_t>(std::min(range / kRangeStep + 1, kAnyRange - 1.0F));
    nearest = std::min(nearest, steps);
    farthest = std::max(farthest, steps);
    samples = samples == UINT8_MAX ? 128 : samples + 1;
    blend(sample);
  }

  /// The next sample will be its first.
  void forget() {
    own = {};
    samples = 0;
  }

  /// The shape is fitted again at the first sample, the third, and every eighth.
  bool is_due() const { return samples == 1 || samples == 3 || samples % 8 == 0; }

 private:
  /// A running mean. Its weight stops falling at a sixteenth, which bytes can still resolve.
  void blend(const Voxel& sample) {
    const float weight = 1 / static_cast<float>(std::min<int>(samples, 16));
    const auto mix = [](std::uint8_t& mean, std::uint8_t value, float share) {
      mean = static_cast<std::uint8_t>(
          mean + floor_to_int(static_cast<float>(value - mean) * share + 0.5F));
    };
    mix(voxel.offset.x, sample.offset.x, weight);
    mix(voxel.offset.y, sample.offset.y, weight);
    mix(voxel.offset.z, sample.offset.z, weight);
    if (sample.intensity != 0)
      mix(voxel.intensity, sample.intensity, voxel.intensity == 0 ? 1 : weight);
    if (!sample.coloured) return;
    const float share = voxel.coloured ? weight : 1;
    mix(voxel.colour.r, sample.colour.r, share);
    mix(voxel.colour.g, sample.colour.g, share);
    mix(voxel.colour.b, sample.colour.b, share);
    voxel.coloured = true;
  }
};

[[gnu::always_inline]] inline Vec3f position_in(const Lattice& lattice, const Surfel& surfel) {
  return lattice.position(surfel.key, surfel.voxel);
}
[[gnu::always_inline]] inline Float4 lanes_in(const Lattice& lattice, const Surfel& surfel) {
  return lattice.position_lanes(surfel.key, surfel.voxel);
}

}  // namespace changedet
