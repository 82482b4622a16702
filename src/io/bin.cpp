// Headerless scans: KITTI (four floats), nuScenes (five) and NCLT (three uint16 and two uint8).
#include <algorithm>
#include <cmath>

#include "io/fields.hpp"
#include "io/file.hpp"

namespace changedet::io {
namespace {

Fields bin_fields(BinLayout layout) {
  if (layout == BinLayout::nclt) {
    return {{"x", Scalar::u16},
            {"y", Scalar::u16},
            {"z", Scalar::u16},
            {"intensity", Scalar::u8},
            {"laser", Scalar::u8}};
  }
  Fields fields{{"x"}, {"y"}, {"z"}, {"intensity"}};
  if (layout == BinLayout::nuscenes) fields.push_back({"ring"});
  return fields;
}

// Every fifth float is a ring number. In a KITTI file those would be x, y and z in turn.
bool has_ring_column(std::string_view bytes) {
  constexpr std::size_t kStride = 20;
  if (bytes.size() % kStride != 0) return false;
  bool fractions = false;
  for (std::size_t at = 0; at < bytes.size(); at += kStride) {
    const double x = read_scalar(&bytes[at], Scalar::f32, false);
    const double ring = read_scalar(&bytes[at + 16], Scalar::f32, false);
    if (!(ring >= 0 && ring < 256 && ring == std::floor(ring))) return false;
    fractions = fractions || x != std::floor(x);
  }
  return fractions;
}

bool is_plain_text(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 1024);
  return std::all_of(start.begin(), start.end(), [](char c) {
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t';
  });
}

// Bytes that were not written as floats mostly read as absurdly large or small ones.
bool is_mostly_absurd(const Cloud& cloud) {
  const auto absurd = [](float v) {
    return std::isfinite(v) && v != 0 &&
           (std::abs(v) > limits::kCoordinateM || std::abs(v) < 1e-20);
  };
  const std::size_t count = std::count_if(cloud.points.begin(), cloud.points.end(), [&](auto& p) {
    return absurd(p.position.x) || absurd(p.position.y) || absurd(p.position.z);
  });
  return 2 * count > cloud.points.size();
}

void scale_nclt(Cloud& cloud) {
  constexpr double kUnitM = 0.005;
  constexpr Vec3d kOffsetM{100, 100, 100};
  for (CloudPoint& point : cloud.points) {
    point.position =
        ((point.position.cast<double>() + cloud.origin) * kUnitM - kOffsetM).cast<float>();
  }
  cloud.origin = {};
}

}  // namespace

Cloud parse_bin(std::string_view bytes, BinLayout layout, std::size_t max_points) {
  if (is_plain_text(bytes)) fail("this is text, not a binary scan");
  if (layout == BinLayout::automatic) {
    const bool nuscenes = bytes.size() / 20 <= max_points && has_ring_column(bytes);
    layout = nuscenes ? BinLayout::nuscenes : BinLayout::kitti;
  }
  const Fields fields = bin_fields(layout);
  const std::size_t stride = bytes_per_point(fields);
  require_point_limit(bytes.size() / stride, max_points);
  if (bytes.size() % stride != 0) {
    fail("truncated, or another --bin-layout: " + std::to_string(bytes.size()) +
         " bytes are not a whole number of " + std::to_string(stride) + "-byte points");
  }
  Cloud cloud = decode_binary(fields, bytes.size() / stride, bytes);
  if (layout == BinLayout::nclt) scale_nclt(cloud);
  if (is_mostly_absurd(cloud))
    fail("not a scan, or another --bin-layout: its numbers are not metres");
  return cloud;
}

}  // namespace changedet::io
