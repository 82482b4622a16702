// Headerless clouds: three floats, KITTI (four), nuScenes (five) and NCLT (three uint16, two
// uint8).
#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "io/clouds/points.hpp"
#include "io/file.hpp"
#include "io/statistics.hpp"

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
  Fields fields{{"x"}, {"y"}, {"z"}};
  if (layout != BinLayout::xyz) fields.push_back({"intensity"});
  if (layout == BinLayout::nuscenes) fields.push_back({"ring"});
  return fields;
}

// Every fifth float is a ring number. In a KITTI file those would be x, y and z in turn.
bool has_ring_column(std::string_view bytes) {
  constexpr std::size_t kStride = 20;
  if (bytes.size() % kStride != 0) return false;
  bool fractions = false;
  for (std::size_t at = 0; at < bytes.size(); at += kStride) {
    const double x = read_scalar(&bytes[at], Scalar::f32);
    const double ring = read_scalar(&bytes[at + 16], Scalar::f32);
    if (!(ring >= 0 && ring < 256 && ring == std::floor(ring))) return false;
    fractions = fractions || x != std::floor(x);
  }
  return fractions;
}

// How much floats differ from those `lag` further on, as the sum of log(1 + difference). It is
// least where `lag` is a point's length, since only then is x set against x, and z against z.
double roughness(std::string_view bytes, const std::vector<std::size_t>& sample, std::size_t lag) {
  constexpr double kLargeProduct = 1e250;  // Any float can still multiply it.
  const auto value = [&](std::size_t i) {
    float number = 0;
    std::memcpy(&number, &bytes[4 * i], sizeof number);
    return number;
  };
  double sum = 0, product = 1;
  for (const std::size_t i : sample) {
    const float step = std::abs(value(i + lag) - value(i));
    if (std::isfinite(step)) product *= 1 + step;
    if (product > kLargeProduct) sum += std::log(std::exchange(product, 1));
  }
  return sum + std::log(product);
}

BinLayout layout_by_numbers(std::string_view bytes, std::size_t max_points) {
  constexpr std::size_t kEnoughBytes = 1024, kSamples = 4096, kLongestLag = 6;
  constexpr double kClearly = 0.9, kPlainly = 0.7;
  require_point_limit(bytes.size() / 20, max_points);
  if (has_ring_column(bytes)) return BinLayout::nuscenes;
  if (bytes.size() < kEnoughBytes) return BinLayout::kitti;
  const std::vector<std::size_t> sample = sample_indices(bytes.size() / 4 - kLongestLag, kSamples);
  const auto at_lag = [&](std::size_t lag) { return roughness(bytes, sample, lag); };
  const double three = at_lag(3), four = at_lag(4), five = at_lag(5);
  if (at_lag(kLongestLag) < kPlainly * std::min({three, four, five})) {
    fail("it seems to have six floats a point; if it has not, give its --bin-layout");
  }
  if (three < kClearly * std::min(four, five)) return BinLayout::xyz;
  if (five < kClearly * std::min(three, four)) return BinLayout::nuscenes;
  if (bytes.size() % 48 == 0 && four > kClearly * three) {
    fail("it may have three floats a point or four; choose with --bin-layout xyz or kitti");
  }
  return BinLayout::kitti;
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
  constexpr std::size_t kSamples = 255;
  const std::vector<std::size_t> sample = sample_indices(cloud.points.size(), kSamples);
  const std::size_t count = std::count_if(sample.begin(), sample.end(), [&](std::size_t i) {
    const Vec3f& p = cloud.points[i].position;
    return absurd(p.x) || absurd(p.y) || absurd(p.z);
  });
  return 2 * count > sample.size();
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
  if (layout == BinLayout::automatic) layout = layout_by_numbers(bytes, max_points);
  const Fields fields = bin_fields(layout);
  const std::size_t stride = bytes_per_point(fields);
  require_point_limit(bytes.size() / stride, max_points);
  if (bytes.size() % stride != 0) {
    fail("truncated, or another --bin-layout: " + std::to_string(bytes.size()) +
         " bytes are not a whole number of " + std::to_string(stride) + "-byte points");
  }
  Cloud cloud = to_cloud(binary_table(fields, bytes.size() / stride, bytes));
  if (layout == BinLayout::nclt) scale_nclt(cloud);
  if (is_mostly_absurd(cloud))
    fail("not a scan, or another --bin-layout: its numbers are not metres");
  return cloud;
}

}  // namespace changedet::io
