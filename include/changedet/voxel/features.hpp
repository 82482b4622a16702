// Describes a voxel by its neighbourhood: shape at two scales, height, density, intensity, colour
// and texture (Neuman 3.2).
#pragma once

#include <algorithm>
#include <bitset>
#include <cmath>

#include "changedet/voxel/feature_vector.hpp"
#include "changedet/voxel/shape.hpp"
#include "changedet/voxel/voxel.hpp"

namespace changedet {

/// Brightness, and a chromaticity that shade and exposure leave alone. Each lies in 0..1.
inline Vec3f opponent_colour(const Rgb& colour) {
  const Vec3f c{static_cast<float>(colour.r), static_cast<float>(colour.g),
                static_cast<float>(colour.b)};
  const float sum = c.x + c.y + c.z;
  const float steadied = sum + 40;  // Dark pixels have no reliable hue.
  return {sum / 765, 0.5F + 0.5F * (c.x - c.y) / steadied,
          0.5F + 0.5F * (c.x + c.y - 2 * c.z) / (2 * steadied)};
}

/// Each neighbour counts as one point at its mean, so features do not follow the beam pattern or
/// the robot's speed, and a map needs no more than the means.
class Neighbourhood {
 public:
  static constexpr int kRadius = 2;

  Neighbourhood(const VoxelKey& centre, float voxel_size_m) : lattice_(voxel_size_m, centre) {}

  /// A voxel within `kRadius` of the centre. Only the first at each key counts.
  void add(const VoxelKey& key, const Voxel& voxel) {
    const Vec3i step = key - lattice_.anchor();
    const int slot = ((step.z + kRadius) * kSide + step.y + kRadius) * kSide + step.x + kRadius;
    if (occupied_[slot]) return;
    occupied_[slot] = true;
    const Float4 position = lattice_.position_lanes(key, voxel);
    coarse_.add(position);
    if (squared_norm(step) > 3) return;
    fine_.add(position);
    add_appearance(voxel, step == Vec3i{} ? kCentreWeight : 1);
  }

  FeatureVector features(float height_m) const {
    FeatureVector f = without_intensity(without_colour({}));
    write_shape(fine_, &f[feature::fine_linear]);
    write_shape(coarse_, &f[feature::coarse_linear]);
    const float height = std::max(height_m, 0.0F);
    constexpr float kHalfHeightM = 0.7F;  // Heights are squashed so that this one gives a half.
    f[feature::height] = height / (height + kHalfHeightM);
    f[feature::density] = std::sqrt(static_cast<float>(coarse_.count()) / (kSide * kSide * kSide));
    if (intensity_weight_ > 0) f[feature::intensity] = intensity_ / (255 * intensity_weight_);
    if (colour_weight_ > 0) write_colour(f);
    return f;
  }

 private:
  static constexpr int kSide = 2 * kRadius + 1;
  static constexpr float kCentreWeight = 4;

  void add_appearance(const Voxel& voxel, float weight) {
    if (voxel.intensity != 0) {
      intensity_ += weight * static_cast<float>(voxel.intensity);
      intensity_weight_ += weight;
    }
    if (voxel.coloured) {
      const Vec3f colour = opponent_colour(voxel.colour);
      colour_ += colour * weight;
      brightness_squares_ += weight * square(colour.x);
      colour_weight_ += weight;
    }
  }

  void write_shape(const Scatter& scatter, float* out) const {
    constexpr float kNoiseVoxels = 0.1F;
    const Shape shape = scatter.shape(kNoiseVoxels * lattice_.voxel_size_m());
    out[0] = shape.linear;
    out[1] = shape.planar;
    out[2] = shape.spherical;
    // An undefined direction gets the value 0.5.
    out[3] = scatter.count() >= 2 ? std::abs(shape.tangent.z) : 0.5F;
    out[4] = scatter.count() >= 3 ? std::abs(shape.normal.z) : 0.5F;
  }

  void write_colour(FeatureVector& f) const {
    const Vec3f mean = colour_ / colour_weight_;
    const float variance = brightness_squares_ / colour_weight_ - square(mean.x);
    f[feature::brightness] = mean.x;
    f[feature::red_green] = mean.y;
    f[feature::yellow_blue] = mean.z;
    constexpr float kTextureGain = 3;  // Brings a strong pattern to about 1.
    f[feature::texture] = std::min(kTextureGain * std::sqrt(std::max(variance, 0.0F)), 1.0F);
    f[feature::coloured] = 1;
  }

  Lattice lattice_;
  std::bitset<kSide * kSide * kSide> occupied_;
  Scatter fine_, coarse_;
  Vec3f colour_;
  float intensity_ = 0, intensity_weight_ = 0, brightness_squares_ = 0, colour_weight_ = 0;
};

/// `surface.for_each_voxel(box, visit)` must call `visit(key, voxel)` for each voxel in a `KeyBox`.
template <class Surface>
FeatureVector describe_voxel(const Surface& surface, const VoxelKey& key, float voxel_size_m,
                             float height_m) {
  Neighbourhood neighbourhood(key, voxel_size_m);
  surface.for_each_voxel(
      keys_around(key, Neighbourhood::kRadius),
      [&](const VoxelKey& at, const Voxel& voxel) { neighbourhood.add(at, voxel); });
  return neighbourhood.features(height_m);
}

}  // namespace changedet
