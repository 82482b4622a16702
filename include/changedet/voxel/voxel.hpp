// What is kept of the points in one voxel, and the lattice that ties voxels to the world.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "changedet/core/lanes.hpp"
#include "changedet/core/point_view.hpp"
#include "changedet/core/pose.hpp"
#include "changedet/voxel/voxel_grid.hpp"

namespace changedet {

/// `std::floor` is a library call on baseline x86-64.
inline int floor_to_int(float value) {
  const int truncated = static_cast<int>(value);
  return truncated - static_cast<int>(value < static_cast<float>(truncated));
}

struct Voxel {
  Vec3<std::uint8_t> offset;   ///< The points' mean, in 256ths of the voxel.
  std::uint8_t intensity = 0;  ///< Its rank within the scan, 1..255; 0 if there is none.
  Rgb colour;
  bool coloured = false;
};

/// Averages points or voxels. The sums are whole numbers, so their order does not matter.
class VoxelMean {
 public:
  void add(const Voxel& sample, std::uint32_t weight = 1) {
    if (count_ >= kMaxCount) return;
    offset_ += sample.offset.cast<std::uint32_t>() * weight;
    count_ += weight;
    if (sample.intensity != 0) {
      intensity_ += sample.intensity * weight;
      intensity_count_ += weight;
    }
    if (sample.coloured) {
      colour_ += Vec3<std::uint32_t>{sample.colour.r, sample.colour.g, sample.colour.b} * weight;
      colour_count_ += weight;
    }
  }

  std::uint32_t count() const { return count_; }

  Voxel mean() const {
    const auto colour = rounded(colour_, colour_count_);
    return {rounded(offset_, count_),
            rounded({intensity_, 0, 0}, intensity_count_).x,
            {colour.x, colour.y, colour.z},
            colour_count_ > 0};
  }

 private:
  static constexpr std::uint32_t kMaxCount = 1 << 23;  // Keeps the sums within 32 bits.

  static Vec3<std::uint8_t> rounded(const Vec3<std::uint32_t>& sum, std::uint32_t count) {
    if (count == 0) return {};
    return (sum.cast<float>() * (1 / static_cast<float>(count)) + Vec3f{0.5F, 0.5F, 0.5F})
        .cast<std::uint8_t>();
  }

  Vec3<std::uint32_t> offset_, colour_;
  std::uint32_t intensity_ = 0, count_ = 0, intensity_count_ = 0, colour_count_ = 0;
};

/// Voxels are anchored to the world, but floats cannot hold UTM coordinates. So positions are
/// local: they have the world's axes, and their origin at the corner of a nearby voxel.
class Lattice {
 public:
  Lattice() = default;
  Lattice(double voxel_size_m, const VoxelKey& anchor)
      : size_(voxel_size_m), step_(static_cast<float>(voxel_size_m / 256)), anchor_(anchor) {}

  static Lattice near(double voxel_size_m, const Vec3d& world) {
    const Vec3d key = world / voxel_size_m;
    return {voxel_size_m,
            Vec3d{std::floor(key.x), std::floor(key.y), std::floor(key.z)}.cast<int>()};
  }

  Lattice anchored_at(const VoxelKey& anchor) const { return {size_, anchor}; }

  float voxel_size_m() const { return static_cast<float>(size_); }
  const VoxelKey& anchor() const { return anchor_; }
  int voxels_in(float metres) const { return static_cast<int>(std::ceil(metres / size_ - 1e-3)); }

  Vec3d to_world(const Vec3f& local) const { return origin() + local.cast<double>(); }
  Vec3f to_local(const Vec3d& world) const { return (world - origin()).cast<float>(); }
  Posef to_local(const Pose& world_from_x) const {
    return Pose{world_from_x.rotation, world_from_x.translation - origin()}.cast<float>();
  }
  Pose to_world(const Pose& local_from_x) const {
    return {local_from_x.rotation, local_from_x.translation + origin()};
  }

  struct Place {
    VoxelKey key;
    Vec3<std::uint8_t> offset;
  };

  // These run for every point, and large units would otherwise leave them as calls.
  /// In 256ths of a voxel from the anchor.
  [[gnu::always_inline]] Vec3i fine_key_of(const Vec3f& local) const {
    const float scale = 1 / step_;
    return {floor_to_int(local.x * scale), floor_to_int(local.y * scale),
            floor_to_int(local.z * scale)};
  }
  [[gnu::always_inline]] Place place_at(const Vec3i& fine) const {
    return {anchor_ + Vec3i{fine.x >> 8, fine.y >> 8, fine.z >> 8}, fine.cast<std::uint8_t>()};
  }
  [[gnu::always_inline]] Place place_of(const Vec3f& local) const {
    return place_at(fine_key_of(local));
  }

  VoxelKey key_of(const Vec3f& local) const { return place_of(local).key; }

  [[gnu::always_inline]] Float4 position_lanes(const VoxelKey& key, const Voxel& voxel) const {
    std::int32_t bytes = 0;
    std::memcpy(&bytes, &voxel, sizeof bytes);
    // Each lane takes its own byte of the offset, and is scaled to half steps.
    const Float4 within = __builtin_convertvector(bytes & Int4{0xFF, 0xFF00, 0xFF0000, 0}, Float4) *
                              Float4{2, 0x1p-7F, 0x1p-15F, 0} +
                          Float4{1, 1, 1, 0};
    const Float4 whole = __builtin_convertvector(lanes_of(key) - lanes_of(anchor_), Float4);
    return (whole * 512 + within) * (step_ / 2);
  }
  [[gnu::always_inline]] Vec3f position(const VoxelKey& key, const Voxel& voxel) const {
    return vec_of(position_lanes(key, voxel));
  }

 private:
  Vec3d origin() const { return anchor_.cast<double>() * size_; }

  double size_ = 1;
  float step_ = 1.0F / 256;
  VoxelKey anchor_;
};

/// A voxel's mean in the world, exact at any distance.
inline Vec3d world_position(double voxel_size_m, const VoxelKey& key, const Voxel& voxel) {
  const Lattice lattice(voxel_size_m, key);
  return lattice.to_world(lattice.position(key, voxel));
}

}  // namespace changedet
